bugs:
- id: b1
  description: '`error` is unbound once its `except` block ends, so when every carrier is down the last line raises UnboundLocalError instead of `NoCarrier`.'
  locations:
  - file: shop/labels.py
    line: 21
  category: error-handling
  severity: low
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/shop/labels.py b/shop/labels.py
    --- a/shop/labels.py
    +++ b/shop/labels.py
    @@ -18,4 +18,4 @@
                 return carrier.label(parcel)
             except ConnectionError as error:
                 carrier.mark_down(error)
    -    raise NoCarrier(f"no carrier answered: {error}")
    +    raise NoCarrier("no carrier answered")
salt: a78008efb0b400bd7c8db1b05b46dd6d
