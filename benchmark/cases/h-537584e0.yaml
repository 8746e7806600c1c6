repo: example/ledger
language: Python
held: true
source: sources/h-537584e0
tracks:
- scan
edition: 2
