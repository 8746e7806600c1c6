repo: example/booking
language: JavaScript
held: true
source: sources/h-5fed5d0c
tracks:
- scan
edition: 2
