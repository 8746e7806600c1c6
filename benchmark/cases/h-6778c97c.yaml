repo: example/ledger
language: Python
held: true
title: Monthly statements
source: sources/h-6778c97c
tracks: [scan, repair]
