repo: example/gateway
language: JavaScript
held: true
source: sources/h-02cc213c
tracks:
- scan
edition: 2
