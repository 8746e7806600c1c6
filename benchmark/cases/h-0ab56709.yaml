repo: example/shop
language: Python
held: true
source: sources/h-0ab56709
tracks:
- scan
edition: 2
