bugs:
- id: b1
  description: '`reload` never checks the response''s status, so a JSON error body from the route service
    is taken for an empty table and every route is dropped.'
  locations:
  - file: src/routes.js
    line: 12
    end_line: 14
  category: error-handling
  severity: high
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/routes.js b/src/routes.js
    --- a/src/routes.js
    +++ b/src/routes.js
    @@ -10,6 +10,7 @@
     
       async reload() {
         const response = await this.fetcher(this.address);
    +    if (!response.ok) throw new Error(`the route service answered ${response.status}`);
         const body = await response.json();
         this.routes = body.routes ?? [];
         return this.routes.length;
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - error keeps the old table
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - routes are loaded
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { RouteTable } = require('../src/routes');
      const good = () => ({ ok: true, status: 200, json: async () => ({ routes: [{ prefix: '/a', upstream: 'one' }] }) });

      test('error keeps the old table', async () => {
        const answers = [good(), { ok: false, status: 503, json: async () => ({ error: 'busy' }) }];
        const table = new RouteTable('/routes', async () => answers.shift());
        await table.reload();
        await table.reload().catch(() => {});
        assert.deepEqual(table.upstreamFor('/a/b'), 'one');
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { RouteTable } = require('../src/routes');
      const good = () => ({ ok: true, status: 200, json: async () => ({ routes: [{ prefix: '/a', upstream: 'one' }] }) });

      test('routes are loaded', async () => {
        const table = new RouteTable('/routes', async () => good());
        assert.deepEqual([await table.reload(), table.upstreamFor('/a'), table.upstreamFor('/b')], [1, 'one', undefined]);
      });
  seconds: 30.0
salt: "a862caad2fde172d8d24795a4ff39f97"
