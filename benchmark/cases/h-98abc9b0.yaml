repo: example/pipeline
language: Python
held: true
source: sources/h-98abc9b0
tracks:
- scan
edition: 2
