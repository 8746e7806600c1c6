'use strict';

/** Keeps the most recently used responses. */
class ResponseCache {
  constructor(capacity) {
    this.capacity = capacity;
    this.entries = new Map();
  }

  get(key) {
    if (!this.entries.has(key)) return undefined;
    const response = this.entries.get(key);
    this.set(key, response);
    return response;
  }

  set(key, response) {
    this.entries.delete(key);
    this.entries.set(key, response);
    if (this.entries.size > this.capacity) {
      this.entries.delete(this.entries.keys().next().value);
    }
  }
}

module.exports = { ResponseCache };
