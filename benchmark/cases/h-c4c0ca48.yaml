repo: example/pipeline
language: Python
held: true
source: sources/h-c4c0ca48
tracks:
- scan
edition: 2
