bugs:
- id: b1
  description: Requests that overlap while the session is expired each start a refresh with the same single-use
    token, so all but the first fail.
  locations:
  - file: src/tokens.js
    line: 10
    end_line: 11
  category: concurrency
  severity: high
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/tokens.js b/src/tokens.js
    --- a/src/tokens.js
    +++ b/src/tokens.js
    @@ -5,10 +5,14 @@
     /** The provider accepts each refresh token once. */
     function createTokenSource(provider, initial, now = Date.now) {
       let session = initial;
    +  let refreshing = null;
     
       async function accessToken() {
         if (session.expiresAt - MARGIN_MS <= now()) {
    -      session = await provider.refresh(session.refreshToken);
    +      refreshing ??= provider.refresh(session.refreshToken).finally(() => {
    +        refreshing = null;
    +      });
    +      session = await refreshing;
         }
         return session.accessToken;
       }
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - overlapping calls refresh once
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - fresh token is reused
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { mock, test } = require('node:test');
      const { createTokenSource } = require('../src/tokens');
      const provider = () => ({ refresh: mock.fn(async () => ({ accessToken: 'new', expiresAt: Infinity })) });

      test('overlapping calls refresh once', async () => {
        const upstream = provider();
        const source = createTokenSource(upstream, { expiresAt: 0 });
        assert.deepEqual(await Promise.all([source.accessToken(), source.accessToken()]), ['new', 'new']);
        assert.deepEqual(upstream.refresh.mock.callCount(), 1);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { mock, test } = require('node:test');
      const { createTokenSource } = require('../src/tokens');
      const provider = () => ({ refresh: mock.fn(async () => ({ accessToken: 'new', expiresAt: Infinity })) });

      test('fresh token is reused', async () => {
        const source = createTokenSource(provider(), { accessToken: 'old', expiresAt: Infinity });
        assert.deepEqual(await source.authorise({}), { authorization: 'Bearer old' });
      });
  seconds: 30.0
