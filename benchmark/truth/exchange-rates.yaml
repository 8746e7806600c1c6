bugs:
- id: b1
  description: The provider's promise is returned from the `try` without `await`, so a rejection skips
    the `catch` and the stored rate is never used.
  locations:
  - file: src/rates.js
    line: 13
  category: error-handling
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/rates.js b/src/rates.js
    --- a/src/rates.js
    +++ b/src/rates.js
    @@ -10,7 +10,7 @@
     
       async rate(currency) {
         try {
    -      return this.provider.fetchRate(currency);
    +      return await this.provider.fetchRate(currency);
         } catch (error) {
           this.log.warn('using the stored rate', { currency, error });
           return this.stored.get(currency);
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - falls back to the stored rate
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - uses the live rate
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Rates } = require('../src/rates');
      const rates = (fetchRate) => new Rates({ fetchRate }, new Map([['EUR', 2]]), { warn() {} });

      test('falls back to the stored rate', async () => {
        assert.deepEqual(await rates(() => Promise.reject(new Error('down'))).convert(100, 'EUR'), 200);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Rates } = require('../src/rates');
      const rates = (fetchRate) => new Rates({ fetchRate }, new Map([['EUR', 2]]), { warn() {} });

      test('uses the live rate', async () => {
        assert.deepEqual(await rates(async () => 3).convert(100, 'EUR'), 300);
      });
  seconds: 30.0
