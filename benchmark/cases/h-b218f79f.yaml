repo: example/gateway
language: JavaScript
held: true
source: sources/h-b218f79f
tracks:
- scan
edition: 2
