bugs:
- id: b1
  description: '`search` formats the caller''s `name` into the SQL text, so a name with a quote in it
    can rewrite the query and read other shops'' customers.'
  locations:
  - file: shop/customers.py
    line: 20
    end_line: 21
  category: security
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/customers.py b/shop/customers.py
    --- a/shop/customers.py
    +++ b/shop/customers.py
    @@ -17,5 +17,5 @@
         name = name.strip()
         if not name:
             return []
    -    query = f"SELECT id, name FROM customers WHERE shop_id = ? AND name = '{name}'"
    -    return db.execute(query, (shop_id,)).fetchall()
    +    query = "SELECT id, name FROM customers WHERE shop_id = ? AND name = ?"
    +    return db.execute(query, (shop_id, name)).fetchall()
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_quotes_are_data
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_finds_by_name_and_id
  files:
    checks/test_target.py: |
      import sqlite3
      import unittest

      from shop.customers import by_id, search


      def database():
          db = sqlite3.connect(":memory:")
          db.execute("CREATE TABLE customers (id, shop_id, name)")
          db.executemany("INSERT INTO customers VALUES (?, ?, ?)", [(1, 1, "Ada"), (2, 2, "Bo")])
          return db


      class Target(unittest.TestCase):
          def test_quotes_are_data(self):
              self.assertEqual(search(database(), 1, "x' OR '1' = '1"), [])
    checks/test_preservation.py: |
      import sqlite3
      import unittest

      from shop.customers import by_id, search


      def database():
          db = sqlite3.connect(":memory:")
          db.execute("CREATE TABLE customers (id, shop_id, name)")
          db.executemany("INSERT INTO customers VALUES (?, ?, ?)", [(1, 1, "Ada"), (2, 2, "Bo")])
          return db


      class Preservation(unittest.TestCase):
          def test_finds_by_name_and_id(self):
              self.assertEqual(search(database(), 1, " Ada "), [(1, "Ada")])
              self.assertEqual(by_id(database(), 2), (2, "Bo"))
  seconds: 30.0
