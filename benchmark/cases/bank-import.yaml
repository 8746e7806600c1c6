repo: example/ledger
language: Python
title: Bank file import
source: sources/bank-import
public_test: |-
  python3 -c "
  from ledger.bank_import import read_rows
  assert read_rows([{'date': 'soon', 'cents': '1'}])[0] == []"
tracks: [scan, repair, retry]
