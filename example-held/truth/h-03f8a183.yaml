bugs:
- id: b1
  description: '`!error instanceof AlreadyCancelled` negates the error first and is always false, so every failure is swallowed and a booking that the hotel still holds is marked cancelled.'
  locations:
  - file: src/cancel.js
    line: 10
  category: error-handling
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/cancel.js b/src/cancel.js
    --- a/src/cancel.js
    +++ b/src/cancel.js
    @@ -7,7 +7,7 @@
       try {
         await hotel.cancel(booking.reference);
       } catch (error) {
    -    if (!error instanceof AlreadyCancelled) throw error;
    +    if (!(error instanceof AlreadyCancelled)) throw error;
       }
       await store.update(booking.id, { state: 'cancelled' });
     }
salt: 97ddcebd3f342fc641a7b92f08459e08
