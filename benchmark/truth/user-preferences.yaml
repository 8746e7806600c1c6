bugs:
- id: b1
  description: '`merge` follows a `__proto__` key in the request body, so a user can set properties on
    `Object.prototype` for the whole process.'
  locations:
  - file: src/preferences.js
    line: 8
    end_line: 10
  category: security
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/preferences.js b/src/preferences.js
    --- a/src/preferences.js
    +++ b/src/preferences.js
    @@ -6,7 +6,8 @@
     
     function merge(target, changes) {
       for (const key of Object.keys(changes)) {
    -    if (isObject(changes[key]) && isObject(target[key])) {
    +    if (key === '__proto__') continue;
    +    if (isObject(changes[key]) && Object.hasOwn(target, key) && isObject(target[key])) {
           merge(target[key], changes[key]);
         } else {
           target[key] = changes[key];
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
