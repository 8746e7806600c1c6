repo: example/gateway
language: JavaScript
held: true
source: sources/h-8403f510
tracks:
- scan
edition: 2
