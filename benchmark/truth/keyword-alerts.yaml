bugs:
- id: b1
  description: A member's keyword is compiled as a regular expression, so one member can make every message
    in the room throw or hang the server.
  locations:
  - file: src/keywords.js
    line: 12
  category: security
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/keywords.js b/src/keywords.js
    --- a/src/keywords.js
    +++ b/src/keywords.js
    @@ -9,7 +9,7 @@
     }
     
     function mentions(text, keyword) {
    -  return new RegExp(keyword, 'i').test(text);
    +  return text.toLowerCase().includes(keyword.toLowerCase());
     }
     
     function membersToAlert(members, message) {
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - keywords are plain text
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - case is ignored and authors are skipped
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { membersToAlert } = require('../src/keywords');

      test('keywords are plain text', () => {
        assert.deepEqual(membersToAlert([{ id: 1, keywords: ['c++'] }], { author: 2, text: 'any C++ help?' }), [1]);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { membersToAlert } = require('../src/keywords');

      test('case is ignored and authors are skipped', () => {
        assert.deepEqual(membersToAlert([{ id: 1, keywords: ['ops'] }, { id: 2, keywords: ['ops'] }], { author: 2, text: 'OPS!' }), [1]);
      });
  seconds: 30.0
