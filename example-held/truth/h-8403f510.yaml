bugs:
- id: b1
  description: The error is rethrown before `recordFailure` is called, so failures are never counted and the breaker never opens.
  locations:
  - file: src/breaker.js
    line: 21
    end_line: 22
  category: error-handling
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/breaker.js b/src/breaker.js
    --- a/src/breaker.js
    +++ b/src/breaker.js
    @@ -18,8 +18,8 @@
           state.failures = 0;
           return reply;
         } catch (error) {
    +      recordFailure();
           throw error;
    -      recordFailure();
         }
       };
     }
salt: 13222b8b5b09bf032ea2a1fa96cc86b7
