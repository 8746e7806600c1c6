repo: example/shop
language: Python
title: Shipping quotes
source: sources/shipping-quotes
tracks: [scan, repair]
