repo: example/booking
language: JavaScript
held: true
title: Seat purchase
source: sources/h-3207eaf6
tracks: [scan, repair]
