bugs:
- id: b1
  description: An HTTP range includes its last byte but `subarray` excludes its end, so every partial
    response is one byte short.
  locations:
  - file: src/ranges.js
    line: 18
  category: off-by-one
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/ranges.js b/src/ranges.js
    --- a/src/ranges.js
    +++ b/src/ranges.js
    @@ -15,7 +15,7 @@
       return {
         status: 206,
         contentRange: `bytes ${range.first}-${range.last}/${content.length}`,
    -    body: content.subarray(range.first, range.last),
    +    body: content.subarray(range.first, range.last + 1),
       };
     }
     
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - last byte is sent
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - statuses and header
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { respond } = require('../src/ranges');
      const content = Buffer.from('abcdef');

      test('last byte is sent', () => {
        assert.deepEqual(String(respond(content, 'bytes=1-3').body), 'bcd');
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { respond } = require('../src/ranges');
      const content = Buffer.from('abcdef');

      test('statuses and header', () => {
        assert.deepEqual([respond(content).status, respond(content, 'bytes=9-').status], [200, 416]);
        assert.deepEqual(respond(content, 'bytes=2-').contentRange, 'bytes 2-5/6');
      });
  seconds: 30.0
salt: "e850d34718652091f89af61160110a39"
