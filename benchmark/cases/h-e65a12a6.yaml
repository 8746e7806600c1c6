repo: example/booking
language: JavaScript
held: true
title: Supplier requests
source: sources/h-e65a12a6
tracks: [scan, repair]
