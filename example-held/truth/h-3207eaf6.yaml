bugs:
- id: b1
  description: The catch block reads the undefined name `err`, so a failed payment throws a ReferenceError
    and the seat is never released.
  locations:
  - file: src/purchase.js
    line: 9
  category: error-handling
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/purchase.js b/src/purchase.js
    --- a/src/purchase.js
    +++ b/src/purchase.js
    @@ -6,7 +6,7 @@
         const receipt = await payments.charge(order.card, order.cents);
         return { ok: true, seat: hold.seat, receipt };
       } catch (error) {
    -    log.warn('payment failed', { order: order.id, reason: err.message });
    +    log.warn('payment failed', { order: order.id, reason: String(error) });
         await seats.release(hold);
         return { ok: false };
       }
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - failed payment frees the seat
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - paid seat is kept
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { mock, test } = require('node:test');
      const { purchase } = require('../src/purchase');
      const services = (charge) => ({
        seats: { hold: async (seat) => ({ seat }), release: mock.fn() },
        payments: { charge },
        log: { warn() {} },
      });

      test('failed payment frees the seat', async () => {
        const given = services(() => Promise.reject(new Error('declined')));
        assert.deepEqual(await purchase({ seat: '4A' }, given), { ok: false });
        assert.deepEqual(given.seats.release.mock.callCount(), 1);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { mock, test } = require('node:test');
      const { purchase } = require('../src/purchase');
      const services = (charge) => ({
        seats: { hold: async (seat) => ({ seat }), release: mock.fn() },
        payments: { charge },
        log: { warn() {} },
      });

      test('paid seat is kept', async () => {
        assert.deepEqual(await purchase({ seat: '4A' }, services(async () => 'r1')), { ok: true, seat: '4A', receipt: 'r1' });
      });
  seconds: 30.0
salt: "bf92adb97d1352cc0a4b81b04112fe31"
