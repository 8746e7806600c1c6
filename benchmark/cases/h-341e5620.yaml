repo: example/shop
language: Python
held: true
source: sources/h-341e5620
tracks:
- scan
edition: 2
