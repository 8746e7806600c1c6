repo: example/booking
language: JavaScript
held: true
title: Guest reviews
source: sources/h-4fe5bae1
tracks: [scan, repair]
