bugs:
- id: b1
  description: An HTTP range includes its last byte but `subarray` excludes its end, so every partial response is
    one byte short.
  locations:
  - file: src/ranges.js
    line: 18
  category: off-by-one
  severity: medium
  fix: "diff --git a/src/ranges.js b/src/ranges.js\n--- a/src/ranges.js\n+++ b/src/ranges.js\n@@ -15,7 +15,7 @@\n
    \  return {\n     status: 206,\n     contentRange: `bytes ${range.first}-${range.last}/${content.length}`,\n-
    \   body: content.subarray(range.first, range.last),\n+    body: content.subarray(range.first, range.last +
    1),\n   };\n }\n \n"
  origin: Written and model-labelled for this demonstration.
  difficulty: medium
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
