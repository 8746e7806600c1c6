repo: example/shop
language: Python
title: Checkout
source: sources/order-checkout
public_test: |-
  python3 -c "
  from contextlib import suppress
  from unittest.mock import Mock
  from shop.checkout import checkout
  order = {'id': 1, 'state': 'open', 'card': 'c', 'lines': []}
  with suppress(OSError):
      checkout(order, Mock(charge=Mock(side_effect=OSError)), Mock())
  assert order['state'] != 'paid'"
tracks: [scan, repair, retry]
