bugs:
- id: b1
  description: The author's name goes into the `title` attribute unescaped, so a guest can inject markup
    and scripts into the reviews page.
  locations:
  - file: src/reviews.js
    line: 12
  category: security
  severity: high
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/reviews.js b/src/reviews.js
    --- a/src/reviews.js
    +++ b/src/reviews.js
    @@ -9,7 +9,7 @@
     function renderReview(review) {
       return [
         '<article class="review">',
    -    `<h3 title="${review.author}">${escapeHtml(review.title)}</h3>`,
    +    `<h3 title="${escapeHtml(review.author)}">${escapeHtml(review.title)}</h3>`,
         `<p class="stars">${'*'.repeat(review.stars)}</p>`,
         `<p>${escapeHtml(review.text)}</p>`,
         '</article>',
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - author is escaped
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - text is escaped once
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { renderReviews } = require('../src/reviews');

      test('author is escaped', () => {
        assert.doesNotMatch(renderReviews([{ author: '"><b>', title: 't', text: 'x', stars: 1 }]), /<b>/);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { renderReviews } = require('../src/reviews');

      test('text is escaped once', () => {
        assert.match(renderReviews([{ author: 'Ada', title: 't', text: 'a < b', stars: 2 }]), /title="Ada".*a &lt; b/);
      });
  seconds: 30.0
salt: "a0b75492c94f29142436b2bc8d980d4f"
