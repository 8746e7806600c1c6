bugs:
- id: b1
  description: Results are rendered without checking that their query is still current, so a slow earlier
    response replaces the results of a later search.
  locations:
  - file: src/search-box.js
    line: 18
    end_line: 19
  category: concurrency
  severity: low
  difficulty: hard
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/search-box.js b/src/search-box.js
    --- a/src/search-box.js
    +++ b/src/search-box.js
    @@ -16,7 +16,7 @@
           return;
         }
         const messages = await this.api.search(query);
    -    this.render(messages);
    +    if (query === this.query) this.render(messages);
       }
     }
     
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - late answer is dropped
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - results are shown
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { SearchBox } = require('../src/search-box');

      test('late answer is dropped', async () => {
        const answer = {};
        let shown;
        const api = { search: (query) => new Promise((resolve) => (answer[query] = resolve)) };
        const box = new SearchBox(api, (messages) => (shown = messages));
        const [first, second] = [box.onInput('de'), box.onInput('deploy')];
        answer.deploy(['new']);
        await second;
        answer.de(['old']);
        await first;
        assert.deepEqual(shown, ['new']);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { SearchBox } = require('../src/search-box');

      test('results are shown', async () => {
        let shown;
        await new SearchBox({ search: async (query) => [query] }, (messages) => (shown = messages)).onInput(' hi ');
        assert.deepEqual(shown, ['hi']);
      });
  seconds: 30.0
salt: "10a3ad8c9a3e63a9810af4a74c0cd455"
