bugs:
- id: b1
  description: The quota is tested with `>` before the request is counted, so each key gets one request
    more than its limit and is told that -1 remain.
  locations:
  - file: src/quota.js
    line: 20
  category: off-by-one
  severity: low
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/quota.js b/src/quota.js
    --- a/src/quota.js
    +++ b/src/quota.js
    @@ -17,7 +17,7 @@
           this.used.clear();
         }
         const used = this.used.get(key) ?? 0;
    -    if (used > this.limit) return { allowed: false, remaining: 0 };
    +    if (used >= this.limit) return { allowed: false, remaining: 0 };
         this.used.set(key, used + 1);
         return { allowed: true, remaining: this.limit - used - 1 };
       }
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - limit is exact
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - new window starts afresh
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Quota } = require('../src/quota');

      test('limit is exact', () => {
        const quota = new Quota(2, 1000, () => 0);
        assert.deepEqual([1, 2, 3].map(() => quota.take('k').allowed), [true, true, false]);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Quota } = require('../src/quota');

      test('new window starts afresh', () => {
        let time = 0;
        const quota = new Quota(1, 1000, () => time);
        quota.take('k');
        time = 1000;
        assert.deepEqual(quota.take('k'), { allowed: true, remaining: 0 });
      });
  seconds: 30.0
salt: "3667f51bc9ea487b929de1dbba7913e7"
