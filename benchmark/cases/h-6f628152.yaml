repo: example/pipeline
language: Python
held: true
source: sources/h-6f628152
tracks:
- scan
edition: 2
