repo: example/pipeline
language: Python
held: true
title: Worker settings
source: sources/h-9895195d
tracks: [scan, repair]
