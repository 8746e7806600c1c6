bugs:
- id: b1
  description: A slot is given back only when the request succeeds, so after four failures the supplier
    is reported busy for ever.
  locations:
  - file: src/supplier.js
    line: 15
  - file: src/supplier.js
    line: 17
    end_line: 18
  category: resource-leak
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/supplier.js b/src/supplier.js
    --- a/src/supplier.js
    +++ b/src/supplier.js
    @@ -12,10 +12,11 @@
         this.free -= 1;
         try {
           const offers = await this.client.offers(hotel, day);
    -      this.free += 1;
           return { busy: false, offers };
         } catch (error) {
           throw new Error(`no offers for ${hotel}`, { cause: error });
    +    } finally {
    +      this.free += 1;
         }
       }
     }
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - failure frees its slot
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - slots limit requests
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Supplier } = require('../src/supplier');

      test('failure frees its slot', async () => {
        const supplier = new Supplier({ offers: () => Promise.reject(new Error('down')) }, 1);
        await assert.rejects(supplier.offers('h'));
        assert.deepEqual(supplier.free, 1);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Supplier } = require('../src/supplier');

      test('slots limit requests', async () => {
        const supplier = new Supplier({ offers: async () => ['o'] }, 1);
        assert.deepEqual((await Promise.all([supplier.offers('h'), supplier.offers('h')])).map((answer) => answer.busy), [false, true]);
        assert.deepEqual(supplier.free, 1);
      });
  seconds: 30.0
salt: "c2261328e45c8d59e859692b438ef3ec"
