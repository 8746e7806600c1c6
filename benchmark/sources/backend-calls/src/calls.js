'use strict';

class Calls {
  constructor(channel, timeoutMs = 5000) {
    this.channel = channel;
    this.timeoutMs = timeoutMs;
    this.pending = new Map();
    this.lastId = 0;
  }

  call(method, params) {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(new Error(`${method} timed out`)), this.timeoutMs);
      this.pending.set(id, { resolve, timer });
      this.channel.send({ id, method, params });
    });
  }

  onReply({ id, result }) {
    const waiting = this.pending.get(id);
    if (!waiting) return;
    this.pending.delete(id);
    clearTimeout(waiting.timer);
    waiting.resolve(result);
  }
}

module.exports = { Calls };
