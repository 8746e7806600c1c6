repo: example/chat
language: JavaScript
held: true
source: sources/h-d2e22a4a
tracks:
- scan
edition: 2
