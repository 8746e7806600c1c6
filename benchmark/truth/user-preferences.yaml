bugs:
- id: b1
  description: '`merge` follows a `__proto__` key in the request body, so a user can set properties on `Object.prototype`
    for the whole process.'
  locations:
  - file: src/preferences.js
    line: 8
    end_line: 10
  category: security
  severity: high
  fix: "diff --git a/src/preferences.js b/src/preferences.js\n--- a/src/preferences.js\n+++ b/src/preferences.js\n@@
    -6,7 +6,8 @@\n \n function merge(target, changes) {\n   for (const key of Object.keys(changes)) {\n-    if (isObject(changes[key])
    && isObject(target[key])) {\n+    if (key === '__proto__') continue;\n+    if (isObject(changes[key]) && Object.hasOwn(target,
    key) && isObject(target[key])) {\n       merge(target[key], changes[key]);\n     } else {\n       target[key]
    = changes[key];\n"
  origin: Written and model-labelled for this demonstration.
  difficulty: medium
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - prototype is untouched
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - nested values merge
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { updatePreferences } = require('../src/preferences');

      test('prototype is untouched', () => {
        updatePreferences({ preferences: {} }, '{"__proto__": {"marker": true}}');
        const seen = {}.marker;
        delete Object.prototype.marker;
        assert.deepEqual(seen, undefined);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { updatePreferences } = require('../src/preferences');

      test('nested values merge', () => {
        assert.deepEqual(updatePreferences({ preferences: { sound: { on: true } } }, '{"sound": {"level": 2}}'), { sound: { on: true, level: 2 } });
      });
  seconds: 30.0
