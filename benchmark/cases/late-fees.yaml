repo: example/ledger
language: Python
title: Late fees
source: sources/late-fees
public_test: |-
  python3 -c "
  from datetime import date
  from decimal import Decimal
  from ledger.fees import late_fee
  assert late_fee(Decimal(200), date(2026, 1, 1), date(2026, 3, 1)) == 8"
tracks: [scan, repair, retry]
