bugs:
- id: b1
  description: '`find` returns undefined when the parent message is deleted or on an older page, and reading `parent.author`
    then throws a TypeError.'
  locations:
  - file: src/preview.js
    line: 18
    end_line: 19
  category: null-or-type
  severity: medium
  fix: "diff --git a/src/preview.js b/src/preview.js\n--- a/src/preview.js\n+++ b/src/preview.js\n@@ -16,6 +16,7
    @@\n function replyPreview(message, loaded) {\n   if (message.replyTo === undefined) return null;\n   const
    parent = loaded.find((other) => other.id === message.replyTo);\n+  if (!parent) return null;\n   return `${parent.author}:
    ${shorten(parent.text)}`;\n }\n \n"
  origin: Written and model-labelled for this demonstration.
  difficulty: easy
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
