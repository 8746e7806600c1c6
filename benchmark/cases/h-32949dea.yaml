repo: example/shop
language: Python
held: true
source: sources/h-32949dea
tracks:
- scan
edition: 2
