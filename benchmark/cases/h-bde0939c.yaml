repo: example/shop
language: Python
held: true
title: Cart coupons
source: sources/h-bde0939c
tracks: [scan, repair]
