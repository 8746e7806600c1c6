repo: example/shop
language: Python
held: true
title: Product thumbnails
source: sources/h-e33b1c58
tracks: [scan, repair]
