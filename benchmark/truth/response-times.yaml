bugs:
- id: b1
  description: '`sort()` without a comparator orders the timings as strings, so 1000 comes before 20 and
    the percentiles are wrong.'
  locations:
  - file: src/timings.js
    line: 14
  category: null-or-type
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/timings.js b/src/timings.js
    --- a/src/timings.js
    +++ b/src/timings.js
    @@ -11,7 +11,7 @@
      */
     function percentile(timings, share) {
       if (timings.length === 0) return null;
    -  const sorted = [...timings].sort();
    +  const sorted = [...timings].sort((a, b) => a - b);
       return sorted[Math.max(Math.ceil(share * sorted.length) - 1, 0)];
     }
     
- id: b2
  description: '`ms !== NaN` is always true, so cancelled requests stay in the timings as NaN and are
    counted.'
  locations:
  - file: src/timings.js
    line: 5
  category: null-or-type
  severity: low
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/timings.js b/src/timings.js
    --- a/src/timings.js
    +++ b/src/timings.js
    @@ -2,7 +2,7 @@
     
     /** @param {string[]} fields */
     function readTimings(fields) {
    -  return fields.map((field) => Number.parseFloat(field)).filter((ms) => ms !== NaN);
    +  return fields.map((field) => Number.parseFloat(field)).filter((ms) => !Number.isNaN(ms));
     }
     
     /**
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - timings sort as numbers
    - cancelled requests are dropped
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - short reports
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { report } = require('../src/timings');

      test('timings sort as numbers', () => {
        assert.deepEqual(report(['1000', '20', '3']), { count: 3, median: 20, p99: 1000 });
      });

      test('cancelled requests are dropped', () => {
        assert.deepEqual(report(['5', '-']).count, 1);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { report } = require('../src/timings');

      test('short reports', () => {
        assert.deepEqual(report(['3', '1', '2']).median, 2);
        assert.deepEqual(report([]), { count: 0, median: null, p99: null });
      });
  seconds: 30.0
