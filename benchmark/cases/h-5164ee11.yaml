repo: example/pipeline
language: Python
held: true
title: Mirror selection
source: sources/h-5164ee11
tracks: [scan, repair]
