repo: example/shop
language: Python
held: true
source: sources/h-46aa6dcc
tracks:
- scan
edition: 2
