bugs:
- id: b1
  description: The file handle is closed only on success, so each upload that is not an image leaves a
    descriptor open.
  locations:
  - file: src/image-type.js
    line: 14
    end_line: 17
  category: resource-leak
  severity: low
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/image-type.js b/src/image-type.js
    --- a/src/image-type.js
    +++ b/src/image-type.js
    @@ -11,10 +11,13 @@
     async function imageType(path, files = fs) {
       const handle = await files.open(path, 'r');
       const head = Buffer.alloc(4);
    -  await handle.read(head, 0, head.length, 0);
    +  try {
    +    await handle.read(head, 0, head.length, 0);
    +  } finally {
    +    await handle.close();
    +  }
       const known = SIGNATURES.find(({ start }) => head.subarray(0, start.length).equals(start));
       if (!known) throw new TypeError('not an image');
    -  await handle.close();
       return known.type;
     }
     
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - other files are closed
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - images are recognised
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { mock, test } = require('node:test');
      const { imageType } = require('../src/image-type');
      function file(text) {
        const close = mock.fn(async () => {});
        return { close, open: async () => ({ read: async (head) => head.write(text), close }) };
      }

      test('other files are closed', async () => {
        const files = file('text');
        await assert.rejects(imageType('a', files), TypeError);
        assert.deepEqual(files.close.mock.callCount(), 1);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { mock, test } = require('node:test');
      const { imageType } = require('../src/image-type');
      function file(text) {
        const close = mock.fn(async () => {});
        return { close, open: async () => ({ read: async (head) => head.write(text), close }) };
      }

      test('images are recognised', async () => {
        const files = file('GIF8');
        assert.deepEqual([await imageType('a', files), files.close.mock.callCount()], ['image/gif', 1]);
      });
  seconds: 30.0
salt: "bc812e1f3da2571923dce6b429b24247"
