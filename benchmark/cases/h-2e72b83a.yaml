repo: example/shop
language: Python
held: true
source: sources/h-2e72b83a
tracks:
- scan
edition: 2
