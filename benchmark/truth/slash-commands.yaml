bugs:
- id: b1
  description: The usage message is built but not returned, so a mistyped command is logged as a fault
    and the member is told only that something went wrong.
  locations:
  - file: src/commands.js
    line: 16
  category: error-handling
  severity: low
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/commands.js b/src/commands.js
    --- a/src/commands.js
    +++ b/src/commands.js
    @@ -13,7 +13,7 @@
       try {
         return await commands.get(name)(words);
       } catch (error) {
    -    if (error instanceof UsageError) `/${name}: ${error.message}`;
    +    if (error instanceof UsageError) return `/${name}: ${error.message}`;
         log.error(error);
         return 'Something went wrong.';
       }
