repo: example/ledger
language: Python
held: true
source: sources/h-fe37478d
tracks:
- scan
edition: 2
