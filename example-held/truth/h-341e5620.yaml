bugs:
- id: b1
  description: '`list.sort` returns None, so slicing `ranked` raises TypeError on every call.'
  locations:
  - file: shop/best_sellers.py
    line: 15
    end_line: 16
  category: null-or-type
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/shop/best_sellers.py b/shop/best_sellers.py\n--- a/shop/best_sellers.py\n+++ b/shop/best_sellers.py\n@@ -12,7 +12,7 @@\n \n def best_sellers(products: list[Product], count: int = 6) -> list[Product]:\n     available = [product for product in products if product.in_stock]\n-    ranked = available.sort(key=lambda product: -product.sold)\n+    ranked = sorted(available, key=lambda product: -product.sold)\n     return ranked[:count]\n \n \n"
salt: e5b0e00f4713afc59eb6de69a97f2424
