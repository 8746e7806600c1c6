repo: example/chat
language: JavaScript
held: true
source: sources/h-03c781c8
tracks:
- scan
edition: 2
