bugs:
- id: b1
  description: '`find` does not give its connection back when the order is missing or a query raises,
    so such requests drain the pool.'
  locations:
  - file: shop/orders.py
    line: 17
    end_line: 21
  category: resource-leak
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/orders.py b/shop/orders.py
    --- a/shop/orders.py
    +++ b/shop/orders.py
    @@ -14,9 +14,11 @@
     
         def find(self, order_id: int) -> dict | None:
             connection = self._pool.take()
    -        order = connection.one("SELECT * FROM orders WHERE id = ?", order_id)
    -        if order is None:
    -            return None
    -        order["lines"] = connection.all("SELECT * FROM lines WHERE order_id = ?", order_id)
    -        self._pool.give_back(connection)
    +        try:
    +            order = connection.one("SELECT * FROM orders WHERE id = ?", order_id)
    +            if order is None:
    +                return None
    +            order["lines"] = connection.all("SELECT * FROM lines WHERE order_id = ?", order_id)
    +        finally:
    +            self._pool.give_back(connection)
             return order
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_missing_order_returns_the_connection
    - test_failed_query_returns_the_connection
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_order_has_its_lines
  files:
    checks/test_target.py: |
      import unittest
      from unittest.mock import Mock

      from shop.orders import Orders


      def pool_of(**connection):
          return Mock(take=Mock(return_value=Mock(**connection)))


      class Target(unittest.TestCase):
          def test_missing_order_returns_the_connection(self):
              pool = pool_of(one=Mock(return_value=None))
              self.assertEqual(Orders(pool).find(1), None)
              pool.give_back.assert_called_once()

          def test_failed_query_returns_the_connection(self):
              pool = pool_of(one=Mock(side_effect=OSError))
              with self.assertRaises(OSError):
                  Orders(pool).find(1)
              pool.give_back.assert_called_once()
    checks/test_preservation.py: |
      import unittest
      from unittest.mock import Mock

      from shop.orders import Orders


      def pool_of(**connection):
          return Mock(take=Mock(return_value=Mock(**connection)))


      class Preservation(unittest.TestCase):
          def test_order_has_its_lines(self):
              pool = pool_of(one=Mock(return_value={"id": 1}), all=Mock(return_value=["line"]))
              self.assertEqual(Orders(pool).find(1), {"id": 1, "lines": ["line"]})
              pool.give_back.assert_called_once()
  seconds: 30.0
salt: "feb98a67fe5c324ea40f2f397e9f62fb"
