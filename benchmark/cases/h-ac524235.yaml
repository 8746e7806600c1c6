repo: example/booking
language: JavaScript
held: true
source: sources/h-ac524235
tracks:
- scan
edition: 2
