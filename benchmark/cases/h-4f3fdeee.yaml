repo: example/ledger
language: Python
held: true
title: Journal entries
source: sources/h-4f3fdeee
tracks: [scan, repair]
