bugs:
- id: b1
  description: '`bind` makes a new function each time, so `stop` removes nothing and every closed feed
    stays subscribed to the bus.'
  locations:
  - file: src/feed.js
    line: 12
  - file: src/feed.js
    line: 16
  category: resource-leak
  severity: medium
  difficulty: medium
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/feed.js b/src/feed.js
    --- a/src/feed.js
    +++ b/src/feed.js
    @@ -6,14 +6,15 @@
         this.bus = bus;
         this.hotel = hotel;
         this.response = response;
    +    this.onChange = this.onChange.bind(this);
       }
     
       start() {
    -    this.bus.on('change', this.onChange.bind(this));
    +    this.bus.on('change', this.onChange);
       }
     
       stop() {
    -    this.bus.off('change', this.onChange.bind(this));
    +    this.bus.off('change', this.onChange);
         this.response.end();
       }
     
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - stop unsubscribes
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - own changes are written
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { EventEmitter } = require('node:events');
      const { Feed } = require('../src/feed');

      test('stop unsubscribes', () => {
        const bus = new EventEmitter();
        const feed = new Feed(bus, 1, { end() {} });
        feed.start();
        feed.stop();
        assert.deepEqual(bus.listenerCount('change'), 0);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { EventEmitter } = require('node:events');
      const { Feed } = require('../src/feed');

      test('own changes are written', () => {
        const [bus, written] = [new EventEmitter(), []];
        new Feed(bus, 1, { write: (text) => written.push(text) }).start();
        bus.emit('change', { hotel: 1 });
        bus.emit('change', { hotel: 2 });
        assert.deepEqual(written, ['data: {"hotel":1}\n\n']);
      });
  seconds: 30.0
salt: "ce83442f7a18f478a7f041df83e48493"
