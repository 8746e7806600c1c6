repo: example/ledger
language: Python
held: true
source: sources/h-28545e2b
tracks:
- scan
edition: 2
