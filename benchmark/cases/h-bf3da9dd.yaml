repo: example/shop
language: Python
held: true
title: Volume pricing
source: sources/h-bf3da9dd
tracks: [scan, repair]
