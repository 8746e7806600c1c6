bugs:
- id: b1
  description: '`next_tier` is None for a Gold customer, so their summary raises AttributeError.'
  locations:
  - file: shop/loyalty.py
    line: 25
  category: null-or-type
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: "diff --git a/shop/loyalty.py b/shop/loyalty.py\n--- a/shop/loyalty.py\n+++ b/shop/loyalty.py\n\
    @@ -22,4 +22,6 @@\n \n def summary(points: int) -> str:\n     ahead = next_tier(points)\n+    if ahead\
    \ is None:\n+        return f\"{tier_of(points).name}: {points} points\"\n     return f\"{tier_of(points).name}:\
    \ {ahead.points - points} points to {ahead.name}\"\n"
