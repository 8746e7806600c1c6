bugs:
- id: b1
  description: The numeric `room.floor` is strictly compared with the query's string, so filtering by
    floor never finds a room.
  locations:
  - file: src/filters.js
    line: 15
  category: null-or-type
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/filters.js b/src/filters.js
    --- a/src/filters.js
    +++ b/src/filters.js
    @@ -12,7 +12,7 @@
       const needsView = query.get('view') === 'yes';
       return rooms
         .filter((room) => room.beds >= beds)
    -    .filter((room) => floor === null || room.floor === floor)
    +    .filter((room) => floor === null || room.floor === Number(floor))
         .filter((room) => room.view || !needsView)
         .map((room) => room.name);
     }
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - filters by floor
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - other filters
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { filterRooms } = require('../src/filters');
      const rooms = [{ name: 'a', floor: 1, beds: 1, view: true }, { name: 'b', floor: 2, beds: 2, view: false }];
      const find = (query) => filterRooms(rooms, new URLSearchParams(query));

      test('filters by floor', () => {
        assert.deepEqual(find('floor=2'), ['b']);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { filterRooms } = require('../src/filters');
      const rooms = [{ name: 'a', floor: 1, beds: 1, view: true }, { name: 'b', floor: 2, beds: 2, view: false }];
      const find = (query) => filterRooms(rooms, new URLSearchParams(query));

      test('other filters', () => {
        assert.deepEqual([find(''), find('beds=2'), find('view=yes')], [['a', 'b'], ['b'], ['a']]);
      });
  seconds: 30.0
