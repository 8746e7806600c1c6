bugs:
- id: b1
  description: The host check is a bare `endsWith`, so any domain whose name ends in `example.com` passes
    and sign-in becomes an open redirect.
  locations:
  - file: src/return-to.js
    line: 7
  category: security
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/return-to.js b/src/return-to.js
    --- a/src/return-to.js
    +++ b/src/return-to.js
    @@ -4,7 +4,7 @@
     const DOMAIN = 'example.com';
     
     function isOurs(url) {
    -  return url.protocol === 'https:' && url.hostname.endsWith(DOMAIN);
    +  return url.protocol === 'https:' && (url.hostname === DOMAIN || url.hostname.endsWith(`.${DOMAIN}`));
     }
     
     function returnAddress(next) {
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - lookalike domain goes home
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - own addresses are kept
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { returnAddress } = require('../src/return-to');

      test('lookalike domain goes home', () => {
        assert.deepEqual(returnAddress('https://not-example.com/'), 'https://app.example.com/');
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { returnAddress } = require('../src/return-to');

      test('own addresses are kept', () => {
        assert.deepEqual(returnAddress('/inbox'), 'https://app.example.com/inbox');
        assert.deepEqual(returnAddress('https://example.com/a'), 'https://example.com/a');
      });
  seconds: 30.0
salt: "a1104c7e6df979abc00b07e0b517ff1f"
