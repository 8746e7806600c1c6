'use strict';

const PING_MS = 15_000;

class Presence {
  constructor(timers = { setInterval, clearInterval }) {
    this.timers = timers;
    this.online = new Set();
  }

  join(socket) {
    this.online.add(socket);
    this.timers.setInterval(() => socket.ping(), PING_MS);
    socket.once('close', () => {
      this.online.delete(socket);
    });
  }

  names() {
    return [...this.online].map((socket) => socket.user).sort();
  }
}

module.exports = { Presence };
