repo: example/gateway
language: JavaScript
held: true
source: sources/h-71a50d29
tracks:
- scan
edition: 2
