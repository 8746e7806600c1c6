repo: example/pipeline
language: Python
held: true
source: sources/h-03c9c773
tracks:
- scan
edition: 2
