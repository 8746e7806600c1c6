repo: example/ledger
language: Python
held: true
source: sources/h-2b4d80bc
tracks:
- scan
edition: 2
