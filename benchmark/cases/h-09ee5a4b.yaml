repo: example/ledger
language: Python
held: true
title: Sales tax
source: sources/h-09ee5a4b
tracks: [scan, repair]
