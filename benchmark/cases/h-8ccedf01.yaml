repo: example/booking
language: JavaScript
held: true
title: Payment notifications
source: sources/h-8ccedf01
tracks: [scan, repair]
