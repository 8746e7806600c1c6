repo: example/pipeline
language: Python
held: true
title: Job parameters
source: sources/h-934c24c5
tracks: [scan, repair]
