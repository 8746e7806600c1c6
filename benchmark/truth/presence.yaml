bugs:
- id: b1
  description: The ping interval is never cleared when a socket closes, so each past connection keeps
    a timer running and its socket in memory.
  locations:
  - file: src/presence.js
    line: 13
    end_line: 15
  category: resource-leak
  severity: medium
  difficulty: easy
  origin: Written and model-labelled for this demonstration.
  fix: |
    diff --git a/src/presence.js b/src/presence.js
    --- a/src/presence.js
    +++ b/src/presence.js
    @@ -10,8 +10,9 @@
     
       join(socket) {
         this.online.add(socket);
    -    this.timers.setInterval(() => socket.ping(), PING_MS);
    +    const pings = this.timers.setInterval(() => socket.ping(), PING_MS);
         socket.once('close', () => {
    +      this.timers.clearInterval(pings);
           this.online.delete(socket);
         });
       }
checks:
  target:
    command: node --test --test-reporter=tap checks/target.test.js
    tests:
    - closing stops the pings
  preservation:
    command: node --test --test-reporter=tap checks/preservation.test.js
    tests:
    - members are listed and pinged
  files:
    checks/target.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { EventEmitter } = require('node:events');
      const { Presence } = require('../src/presence');
      function joined() {
        const running = new Set();
        const presence = new Presence({ setInterval: (job) => running.add(job) && job, clearInterval: (job) => running.delete(job) });
        const socket = Object.assign(new EventEmitter(), { user: 'ada' });
        presence.join(socket);
        return { running, presence, socket };
      }

      test('closing stops the pings', () => {
        const { running, socket } = joined();
        socket.emit('close');
        assert.deepEqual(running.size, 0);
      });
    checks/preservation.test.js: |
      const assert = require('node:assert/strict');
      const { test } = require('node:test');
      const { EventEmitter } = require('node:events');
      const { Presence } = require('../src/presence');
      function joined() {
        const running = new Set();
        const presence = new Presence({ setInterval: (job) => running.add(job) && job, clearInterval: (job) => running.delete(job) });
        const socket = Object.assign(new EventEmitter(), { user: 'ada' });
        presence.join(socket);
        return { running, presence, socket };
      }

      test('members are listed and pinged', () => {
        const { running, presence, socket } = joined();
        assert.deepEqual([presence.names(), running.size], [['ada'], 1]);
        socket.emit('close');
        assert.deepEqual(presence.names(), []);
      });
  seconds: 30.0
