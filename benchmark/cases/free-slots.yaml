repo: example/booking
language: JavaScript
title: Free time slots
source: sources/free-slots
tracks: [scan, repair]
