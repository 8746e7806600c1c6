repo: example/chat
language: JavaScript
held: true
source: sources/h-064e19cb
tracks:
- scan
edition: 2
