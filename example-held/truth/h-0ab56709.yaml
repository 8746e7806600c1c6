bugs:
- id: b1
  description: The log call has two placeholders and one argument, so formatting fails and the refused product never reaches the log.
  locations:
  - file: shop/listings.py
    line: 19
  category: error-handling
  severity: low
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/listings.py b/shop/listings.py
    --- a/shop/listings.py
    +++ b/shop/listings.py
    @@ -16,7 +16,7 @@
             try:
                 marketplace.put(listing_of(product))
             except ValueError as refusal:
    -            log.error("the marketplace refused %s: %s", refusal)
    +            log.error("the marketplace refused %s: %s", product["sku"], refusal)
             else:
                 published += 1
         return published
salt: 0d433c492f01d01113f281ffde00254d
