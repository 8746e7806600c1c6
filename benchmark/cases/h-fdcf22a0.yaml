repo: example/pipeline
language: Python
held: true
title: Event buffer
source: sources/h-fdcf22a0
tracks: [scan, repair]
