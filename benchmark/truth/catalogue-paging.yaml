bugs:
- id: b1
  description: The page count is one too high when the number of items is a multiple of the page size,
    so the listing links to an empty last page.
  locations:
  - file: shop/paging.py
    line: 20
  category: off-by-one
  severity: low
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/paging.py b/shop/paging.py
    --- a/shop/paging.py
    +++ b/shop/paging.py
    @@ -17,7 +17,7 @@
     def paginate(items: list, number: int, size: int = 20) -> Page:
         if size < 1:
             raise ValueError("size must be at least 1")
    -    pages = len(items) // size + 1
    +    pages = max(1, (len(items) + size - 1) // size)
         number = min(max(number, 1), pages)
         start = (number - 1) * size
         return Page(items[start : start + size], number, pages)
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_full_last_page_has_no_next
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_partial_last_page
    - test_empty_listing_has_one_page
  files:
    checks/test_target.py: |
      import unittest

      from shop.paging import paginate


      class Target(unittest.TestCase):
          def test_full_last_page_has_no_next(self):
              self.assertFalse(paginate(list(range(40)), 2).has_next)
    checks/test_preservation.py: |
      import unittest

      from shop.paging import paginate


      class Preservation(unittest.TestCase):
          def test_partial_last_page(self):
              self.assertEqual(paginate(list(range(45)), 3).items, [40, 41, 42, 43, 44])

          def test_empty_listing_has_one_page(self):
              self.assertEqual(paginate([], 1).pages, 1)
  seconds: 30.0
