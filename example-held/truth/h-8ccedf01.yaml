bugs:
- id: b1
  description: The signature is checked only when the header is present, so an unsigned request can confirm
    any booking as paid.
  locations:
  - file: src/webhooks.js
    line: 13
  category: security
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/webhooks.js b/src/webhooks.js
    --- a/src/webhooks.js
    +++ b/src/webhooks.js
    @@ -10,7 +10,7 @@
     
     function handleWebhook(request, secret, bookings) {
       const signature = request.headers['x-signature'];
    -  if (signature && !signatureMatches(secret, request.body, signature)) {
    +  if (!signature || !signatureMatches(secret, request.body, signature)) {
         return 401;
       }
       const event = JSON.parse(request.body);
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - unsigned request is refused
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - signatures are checked
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const crypto = require('node:crypto');
      const { handleWebhook } = require('../src/webhooks');
      const body = '{"type": "payment.succeeded", "booking": 7}';
      const send = (headers) => handleWebhook({ headers, body }, 'key', { confirm() {} });

      test('unsigned request is refused', () => {
        assert.deepEqual(send({}), 401);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const crypto = require('node:crypto');
      const { handleWebhook } = require('../src/webhooks');
      const body = '{"type": "payment.succeeded", "booking": 7}';
      const send = (headers) => handleWebhook({ headers, body }, 'key', { confirm() {} });

      test('signatures are checked', () => {
        assert.deepEqual(send({ 'x-signature': crypto.createHmac('sha256', 'key').update(body).digest('hex') }), 204);
        assert.deepEqual(send({ 'x-signature': '00' }), 401);
      });
  seconds: 30.0
salt: "848d1d94811e4d7f88f1ed287998a2ab"
