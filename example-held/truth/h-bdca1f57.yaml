bugs:
- id: b1
  description: 'The `x-hops` header is a string, so `+ 1` appends a digit: the count goes 1, 11, 111 and
    the third hop is refused as a loop.'
  locations:
  - file: src/forwarding.js
    line: 11
  category: null-or-type
  severity: medium
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/forwarding.js b/src/forwarding.js
    --- a/src/forwarding.js
    +++ b/src/forwarding.js
    @@ -8,7 +8,7 @@
     }
     
     function forwardedHeaders(request) {
    -  const hops = (request.headers['x-hops'] ?? 0) + 1;
    +  const hops = Number(request.headers['x-hops'] ?? 0) + 1;
       if (hops > MAX_HOPS) throw new Error('the request is going round in a loop');
       return {
         ...endToEnd(request.headers),
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - hops are counted
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - first hop
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { forwardedHeaders } = require('../src/forwarding');
      const pass = (headers) => forwardedHeaders({ headers, socket: { remoteAddress: 'client' } });

      test('hops are counted', () => {
        assert.deepEqual(pass({ 'x-hops': '1' })['x-hops'], '2');
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { forwardedHeaders } = require('../src/forwarding');
      const pass = (headers) => forwardedHeaders({ headers, socket: { remoteAddress: 'client' } });

      test('first hop', () => {
        assert.deepEqual(pass({ connection: 'close', accept: '*/*' }), { accept: '*/*', 'x-hops': '1', 'x-real-ip': 'client' });
      });
  seconds: 30.0
salt: "a9f124127f7cf314f98b393c45485d6b"
