repo: example/shop
language: Python
held: true
title: Order look-up
source: sources/h-d16495af
tracks: [scan, repair]
