bugs:
- id: b1
  description: The default list is shared by every wishlist made without products, so customers see and
    change each other's.
  locations:
  - file: shop/wishlists.py
    line: 7
    end_line: 9
  category: security
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/shop/wishlists.py b/shop/wishlists.py\n--- a/shop/wishlists.py\n+++ b/shop/wishlists.py\n\
    @@ -4,9 +4,9 @@\n \n \n class Wishlist:\n-    def __init__(self, owner: str, skus: list[str] = [])\
    \ -> None:\n+    def __init__(self, owner: str, skus: list[str] | None = None) -> None:\n        \
    \ self.owner = owner\n-        self.skus = skus\n+        self.skus = list(skus or [])\n \n     def\
    \ add(self, sku: str) -> None:\n         if len(self.skus) >= LONGEST:\n"
