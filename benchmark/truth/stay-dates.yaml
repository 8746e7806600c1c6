bugs:
- id: b1
  description: '`Date.UTC` counts months from 0 but is given the calendar month, so every stay starts
    a month late and stays across a month''s end have the wrong length.'
  locations:
  - file: src/stay.js
    line: 10
  category: off-by-one
  severity: high
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/stay.js b/src/stay.js
    --- a/src/stay.js
    +++ b/src/stay.js
    @@ -7,7 +7,7 @@
       const parts = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text);
       if (!parts) throw new RangeError(`not a date: ${text}`);
       const [year, month, day] = parts.slice(1).map(Number);
    -  return new Date(Date.UTC(year, month, day));
    +  return new Date(Date.UTC(year, month - 1, day));
     }
     
     function describeStay(arrival, departure) {
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - check-in is in the month asked for
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - nights within a month
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { describeStay } = require('../src/stay');

      test('check-in is in the month asked for', () => {
        assert.deepEqual(describeStay('2026-01-30', '2026-02-02'), { checkIn: '2026-01-30T00:00:00.000Z', nights: 3 });
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { describeStay } = require('../src/stay');

      test('nights within a month', () => {
        assert.deepEqual(describeStay('2026-03-10', '2026-03-12').nights, 2);
        assert.throws(() => describeStay('soon', '2026-03-12'), RangeError);
      });
  seconds: 30.0
