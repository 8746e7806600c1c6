bugs:
- id: b1
  description: The loop stops at `length - 1`, so the newest message is left out of every conversation
    of two or more messages.
  locations:
  - file: src/grouping.js
    line: 13
  category: off-by-one
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/grouping.js b/src/grouping.js
    --- a/src/grouping.js
    +++ b/src/grouping.js
    @@ -10,7 +10,7 @@
     function groupMessages(messages) {
       if (messages.length === 0) return [];
       const groups = [[messages[0]]];
    -  for (let index = 1; index < messages.length - 1; index++) {
    +  for (let index = 1; index < messages.length; index++) {
         if (continues(messages[index - 1], messages[index])) {
           groups[groups.length - 1].push(messages[index]);
         } else {
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - newest message is kept
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - none or one message
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { groupMessages } = require('../src/grouping');
      const by = (author) => ({ author, at: 0 });

      test('newest message is kept', () => {
        assert.deepEqual(groupMessages([by('a'), by('a'), by('b')]), [[by('a'), by('a')], [by('b')]]);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { groupMessages } = require('../src/grouping');
      const by = (author) => ({ author, at: 0 });

      test('none or one message', () => {
        assert.deepEqual([groupMessages([]), groupMessages([by('a')])], [[], [[by('a')]]]);
      });
  seconds: 30.0
