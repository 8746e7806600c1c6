repo: example/pipeline
language: Python
title: Export jobs
source: sources/export-polling
tracks: [scan, repair]
