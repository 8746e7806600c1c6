bugs:
- id: b1
  description: '`find` returns undefined when the parent message is deleted or on an older page, and reading
    `parent.author` then throws a TypeError.'
  locations:
  - file: src/preview.js
    line: 18
    end_line: 19
  category: null-or-type
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/preview.js b/src/preview.js
    --- a/src/preview.js
    +++ b/src/preview.js
    @@ -16,6 +16,7 @@
     function replyPreview(message, loaded) {
       if (message.replyTo === undefined) return null;
       const parent = loaded.find((other) => other.id === message.replyTo);
    +  if (!parent) return null;
       return `${parent.author}: ${shorten(parent.text)}`;
     }
     
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - missing parent does not throw
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - parent is quoted
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { replyPreview } = require('../src/preview');

      test('missing parent does not throw', () => {
        assert.doesNotThrow(() => replyPreview({ replyTo: 1 }, []));
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { replyPreview } = require('../src/preview');

      test('parent is quoted', () => {
        assert.deepEqual(replyPreview({ replyTo: 1 }, [{ id: 1, author: 'Ada', text: 'hi' }]), 'Ada: hi');
      });
  seconds: 30.0
salt: "379f4b4c1ed48d316743878f9d14f33a"
