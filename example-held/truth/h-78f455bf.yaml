bugs:
- id: b1
  description: '`cents += await …` reads the total before the await, so the parallel look-ups overwrite
    each other and a trip is charged for one leg only.'
  locations:
  - file: src/trip-total.js
    line: 13
  category: concurrency
  severity: high
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/trip-total.js b/src/trip-total.js
    --- a/src/trip-total.js
    +++ b/src/trip-total.js
    @@ -10,7 +10,8 @@
       let cents = 0;
       await Promise.all(
         legs.map(async (leg) => {
    -      cents += await fares.lookUp(leg.from, leg.to);
    +      const fare = await fares.lookUp(leg.from, leg.to);
    +      cents += fare;
         }),
       );
       return {
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - every leg is charged
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - one leg
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { priceTrip } = require('../src/trip-total');
      const fares = { lookUp: async () => 1000 };
      const leg = { from: 'A', to: 'B' };

      test('every leg is charged', async () => {
        assert.deepEqual((await priceTrip([leg, leg], fares)).cents, 2250);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { priceTrip } = require('../src/trip-total');
      const fares = { lookUp: async () => 1000 };
      const leg = { from: 'A', to: 'B' };

      test('one leg', async () => {
        assert.deepEqual(await priceTrip([leg], fares), { legs: ['A to B'], cents: 1250 });
      });
  seconds: 30.0
salt: "32abfd40bc2f72236a4b5cf32cf9bc77"
