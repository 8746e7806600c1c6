repo: example/pipeline
language: Python
held: true
source: sources/h-6123f2ee
tracks:
- scan
edition: 2
