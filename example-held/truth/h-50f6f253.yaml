bugs:
- id: b1
  description: After passing a storage error to the callback the code carries on, so it indexes a file
    that was not stored and calls the callback again with success.
  locations:
  - file: src/attachments.js
    line: 12
    end_line: 13
  category: error-handling
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/attachments.js b/src/attachments.js
    --- a/src/attachments.js
    +++ b/src/attachments.js
    @@ -11,6 +11,7 @@
       storage.put(key, file.content, (error) => {
         if (error) {
           callback(error);
    +      return;
         }
         index.add({ key, name: file.name, bytes: file.content.length });
         callback(null, key);
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - failure is reported once
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - success is indexed
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { saveAttachment } = require('../src/attachments');
      function save(error) {
        const [index, calls] = [new Set(), []];
        const storage = { put: (key, content, done) => done(error) };
        saveAttachment(storage, index, { room: 'r', id: 1, content: 'x' }, (...given) => calls.push(given));
        return { indexed: index.size, calls };
      }

      test('failure is reported once', () => {
        const error = new Error('full');
        assert.deepEqual(save(error), { indexed: 0, calls: [[error]] });
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { saveAttachment } = require('../src/attachments');
      function save(error) {
        const [index, calls] = [new Set(), []];
        const storage = { put: (key, content, done) => done(error) };
        saveAttachment(storage, index, { room: 'r', id: 1, content: 'x' }, (...given) => calls.push(given));
        return { indexed: index.size, calls };
      }

      test('success is indexed', () => {
        assert.deepEqual(save(null), { indexed: 1, calls: [[null, 'r/1']] });
      });
  seconds: 30.0
salt: "103834691e0a912f2b12bc22c8887eeb"
