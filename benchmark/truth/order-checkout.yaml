bugs:
- id: b1
  description: Any exception from the payment gateway is swallowed, and the order is then marked paid
    although the card was never charged.
  locations:
  - file: shop/checkout.py
    line: 15
    end_line: 18
  category: error-handling
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/checkout.py b/shop/checkout.py
    --- a/shop/checkout.py
    +++ b/shop/checkout.py
    @@ -12,10 +12,7 @@
     def checkout(order: dict, gateway, mailer) -> dict:
         if order["state"] != "open":
             raise ValueError(f"order {order['id']} is {order['state']}")
    -    try:
    -        order["charge"] = gateway.charge(order["card"], total_cents(order))
    -    except Exception:
    -        pass
    +    order["charge"] = gateway.charge(order["card"], total_cents(order))
         order["state"] = "paid"
         try:
             mailer.confirm(order)
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_declined_order_is_not_paid
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_charged_order_is_paid
  files:
    checks/test_target.py: |
      import contextlib
      import unittest
      from unittest.mock import Mock

      from shop.checkout import checkout


      def new_order():
          return {"id": 1, "state": "open", "card": "c", "lines": [{"cents": 250, "quantity": 2}]}


      class Target(unittest.TestCase):
          def test_declined_order_is_not_paid(self):
              order = new_order()
              with contextlib.suppress(RuntimeError):
                  checkout(order, Mock(charge=Mock(side_effect=RuntimeError("declined"))), Mock())
              self.assertNotEqual(order["state"], "paid")
    checks/test_preservation.py: |
      import contextlib
      import unittest
      from unittest.mock import Mock

      from shop.checkout import checkout


      def new_order():
          return {"id": 1, "state": "open", "card": "c", "lines": [{"cents": 250, "quantity": 2}]}


      class Preservation(unittest.TestCase):
          def test_charged_order_is_paid(self):
              gateway = Mock()
              self.assertEqual(checkout(new_order(), gateway, Mock())["state"], "paid")
              gateway.charge.assert_called_once_with("c", 500)
  seconds: 30.0
