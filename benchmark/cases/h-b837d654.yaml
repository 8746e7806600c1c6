repo: example/chat
language: JavaScript
held: true
source: sources/h-b837d654
tracks:
- scan
edition: 2
