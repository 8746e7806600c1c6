bugs:
- id: b1
  description: The `ETIMEDOUT` case has no `break` and falls through, so upstream timeouts are reported
    as 502 instead of 504.
  locations:
  - file: src/replies.js
    line: 7
    end_line: 9
  category: error-handling
  severity: low
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/replies.js b/src/replies.js
    --- a/src/replies.js
    +++ b/src/replies.js
    @@ -6,6 +6,7 @@
         case 'ETIMEDOUT':
           reply.status = 504;
           reply.retry = true;
    +      break;
         case 'ECONNREFUSED':
         case 'ECONNRESET':
           reply.status = 502;
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - timeout is 504
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - other failures
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { forward } = require('../src/replies');
      const failing = (code) => forward({ send: () => Promise.reject({ code }) }, {});

      test('timeout is 504', async () => {
        assert.deepEqual(await failing('ETIMEDOUT'), { status: 504, retry: true });
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { forward } = require('../src/replies');
      const failing = (code) => forward({ send: () => Promise.reject({ code }) }, {});

      test('other failures', async () => {
        assert.deepEqual([(await failing('ECONNRESET')).status, (await failing('EOTHER')).status], [502, 500]);
      });
  seconds: 30.0
