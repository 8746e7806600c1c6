repo: example/gateway
language: JavaScript
held: true
source: sources/h-b45a6276
tracks:
- scan
edition: 2
