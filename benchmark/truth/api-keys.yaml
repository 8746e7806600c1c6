bugs:
- id: b1
  description: '`isActive` is now async and is not awaited. Its promise is always truthy, so any key is
    let in.'
  locations:
  - file: src/keys.js
    line: 16
  category: security
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/keys.js b/src/keys.js
    --- a/src/keys.js
    +++ b/src/keys.js
    @@ -13,7 +13,7 @@
     function requireKey(keys, next) {
       return async (request) => {
         const key = keyOf(request);
    -    if (key === null || !isActive(key, keys)) return { status: 401 };
    +    if (key === null || !(await isActive(key, keys))) return { status: 401 };
         return next(request);
       };
     }
