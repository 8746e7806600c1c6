repo: example/shop
language: Python
held: true
title: Product addresses
source: sources/h-d032579c
tracks: [scan, repair]
