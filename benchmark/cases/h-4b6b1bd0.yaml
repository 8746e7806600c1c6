repo: example/pipeline
language: Python
held: true
source: sources/h-4b6b1bd0
tracks:
- scan
edition: 2
