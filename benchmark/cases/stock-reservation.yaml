repo: example/shop
language: Python
title: Stock reservations
source: sources/stock-reservation
tracks: [scan, repair]
