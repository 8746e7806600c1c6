bugs:
- id: b1
  description: The handler does not skip the supplier, so the previous supplier's prices are stored under its number, or `prices` is unbound if it is the first.
  locations:
  - file: shop/price_feeds.py
    line: 14
    end_line: 16
  category: error-handling
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/price_feeds.py b/shop/price_feeds.py
    --- a/shop/price_feeds.py
    +++ b/shop/price_feeds.py
    @@ -13,6 +13,7 @@
                 prices = feed()
             except ConnectionError:
                 down.append(supplier)
    +            continue
             for sku, cents in prices.items():
                 catalogue.set_price(supplier, sku, cents)
         if down:
- id: b2
  description: '`down` holds supplier numbers, so `join` raises TypeError whenever a feed was down, and the buyers are not told.'
  locations:
  - file: shop/price_feeds.py
    line: 19
  category: null-or-type
  severity: medium
  origin: Promoted from a finding of mypy, and model-labelled. It was left out at first, to demonstrate a correction.
  difficulty: easy
  fix: |
    diff --git a/shop/price_feeds.py b/shop/price_feeds.py
    --- a/shop/price_feeds.py
    +++ b/shop/price_feeds.py
    @@ -18,3 +18,3 @@
         if down:
    -        return "No prices from suppliers " + ", ".join(down)
    +        return "No prices from suppliers " + ", ".join(map(str, down))
         return "All prices are up to date"
