repo: example/chat
language: JavaScript
held: true
source: sources/h-df07195c
tracks:
- scan
edition: 2
