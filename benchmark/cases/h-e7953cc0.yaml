repo: example/ledger
language: Python
held: true
title: Audit archive
source: sources/h-e7953cc0
tracks: [scan, repair]
