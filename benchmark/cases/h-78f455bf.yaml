repo: example/booking
language: JavaScript
held: true
title: Trip totals
source: sources/h-78f455bf
tracks: [scan, repair]
