repo: example/ledger
language: Python
held: true
title: Receipt downloads
source: sources/h-9a22822b
tracks: [scan, repair]
