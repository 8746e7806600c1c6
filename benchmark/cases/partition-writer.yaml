repo: example/pipeline
language: Python
title: Partitioned output
source: sources/partition-writer
tracks: [scan, repair]
