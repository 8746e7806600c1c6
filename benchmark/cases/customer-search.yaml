repo: example/shop
language: Python
title: Customer search
source: sources/customer-search
tracks: [scan, repair]
