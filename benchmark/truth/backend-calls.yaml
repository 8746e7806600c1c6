bugs:
- id: b1
  description: A call that times out is never removed from `pending`, so the map grows with every request
    that the backend does not answer.
  locations:
  - file: src/calls.js
    line: 14
    end_line: 15
  category: resource-leak
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/calls.js b/src/calls.js
    --- a/src/calls.js
    +++ b/src/calls.js
    @@ -11,7 +11,10 @@
       call(method, params) {
         const id = ++this.lastId;
         return new Promise((resolve, reject) => {
    -      const timer = setTimeout(() => reject(new Error(`${method} timed out`)), this.timeoutMs);
    +      const timer = setTimeout(() => {
    +        this.pending.delete(id);
    +        reject(new Error(`${method} timed out`));
    +      }, this.timeoutMs);
           this.pending.set(id, { resolve, timer });
           this.channel.send({ id, method, params });
         });
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - timed-out call is forgotten
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - reply resolves the call
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Calls } = require('../src/calls');

      test('timed-out call is forgotten', async () => {
        const calls = new Calls({ send() {} }, 1);
        await assert.rejects(calls.call('ping'), /timed out/);
        assert.deepEqual(calls.pending.size, 0);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { Calls } = require('../src/calls');

      test('reply resolves the call', async () => {
        const calls = new Calls({ send() {} });
        const answer = calls.call('ping');
        calls.onReply({ id: 1, result: 'pong' });
        assert.deepEqual([await answer, calls.pending.size], ['pong', 0]);
      });
  seconds: 30.0
