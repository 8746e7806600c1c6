repo: example/booking
language: JavaScript
held: true
title: Availability feed
source: sources/h-d3ed79f6
tracks: [scan, repair]
