repo: example/ledger
language: Python
held: true
title: Account postings
source: sources/h-6675e59e
tracks: [scan, repair]
