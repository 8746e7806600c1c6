bugs:
- id: b1
  description: The lambda given to the pool reads the loop variables `target` and `width` when a worker
    runs it, so under load every job renders the last size.
  locations:
  - file: shop/thumbnails.py
    line: 17
  category: concurrency
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/thumbnails.py b/shop/thumbnails.py
    --- a/shop/thumbnails.py
    +++ b/shop/thumbnails.py
    @@ -14,7 +14,7 @@
         jobs = {}
         for label, width in WIDTHS.items():
             target = thumbnail_name(photo, label)
    -        jobs[label] = pool.submit(lambda: resize(photo, target, width))
    +        jobs[label] = pool.submit(resize, photo, target, width)
         return jobs
     
     
checks:
  target:
    command: python3 -m unittest -v checks.test_target
    tests:
    - test_busy_pool_renders_every_size
  preservation:
    command: python3 -m unittest -v checks.test_preservation
    tests:
    - test_names_keep_the_suffix
  files:
    checks/test_target.py: |
      import threading
      import unittest
      from concurrent.futures import ThreadPoolExecutor

      from shop.thumbnails import collect, schedule, thumbnail_name


      class Target(unittest.TestCase):
          def test_busy_pool_renders_every_size(self):
              gate = threading.Event()
              with ThreadPoolExecutor(1) as pool:
                  pool.submit(gate.wait, 5)
                  jobs = schedule(pool, lambda photo, target, width: width, "a.png")
                  gate.set()
              self.assertEqual(collect(jobs), {"small": 160, "medium": 480, "large": 1200})
    checks/test_preservation.py: |
      import threading
      import unittest
      from concurrent.futures import ThreadPoolExecutor

      from shop.thumbnails import collect, schedule, thumbnail_name


      class Preservation(unittest.TestCase):
          def test_names_keep_the_suffix(self):
              self.assertEqual(thumbnail_name("a.b.png", "small"), "a.b-small.png")
  seconds: 30.0
salt: "3b2c1b6e9174da982e05f1444d78e968"
