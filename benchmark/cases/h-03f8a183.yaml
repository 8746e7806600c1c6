repo: example/booking
language: JavaScript
held: true
source: sources/h-03f8a183
tracks:
- scan
edition: 2
