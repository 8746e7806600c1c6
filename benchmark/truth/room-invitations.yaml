bugs:
- id: b1
  description: '`forEach` does not wait for its async callback, so `invite` reports a count of 0 before
    any mail is sent, and a failed send is an unhandled rejection.'
  locations:
  - file: src/invitations.js
    line: 16
    end_line: 19
  category: concurrency
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/invitations.js b/src/invitations.js
    --- a/src/invitations.js
    +++ b/src/invitations.js
    @@ -13,10 +13,10 @@
         throw new RangeError(`at most ${MAX_INVITES} invitations at a time`);
       }
       const sent = [];
    -  wanted.forEach(async (address) => {
    +  for (const address of wanted) {
         await mailer.send(address, `Join ${room.name}`);
         sent.push(address);
    -  });
    +  }
       return { room: room.name, count: sent.length, sent };
     }
     
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - counts what was sent
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - members are not invited
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { invite } = require('../src/invitations');
      const room = { name: 'ops', members: ['a@example.com'] };

      test('counts what was sent', async () => {
        assert.deepEqual((await invite(room, ['b@example.com'], { send: async () => {} })).count, 1);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { mock, test } = require('node:test');
      const { invite } = require('../src/invitations');
      const room = { name: 'ops', members: ['a@example.com'] };

      test('members are not invited', async () => {
        const send = mock.fn(async () => {});
        await invite(room, ['A@example.com', 'b@example.com'], { send });
        assert.deepEqual(send.mock.calls.map((call) => call.arguments[0]), ['b@example.com']);
      });
  seconds: 30.0
