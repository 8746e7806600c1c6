repo: example/pipeline
language: Python
held: true
title: Upload retries
source: sources/h-0f7aa7db
tracks: [scan, repair]
