repo: example/pipeline
language: Python
held: true
title: Batch loading
source: sources/h-4f256f01
tracks: [scan, repair]
