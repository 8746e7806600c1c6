repo: example/booking
language: JavaScript
held: true
source: sources/h-f3dad350
tracks:
- scan
edition: 2
