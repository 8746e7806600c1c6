repo: example/ledger
language: Python
held: true
source: sources/h-a15a3475
tracks:
- scan
edition: 2
