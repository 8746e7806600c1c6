'use strict';

const KEEPALIVE_MS = 15_000;

/** Relays a topic to a client as server-sent events. */
function stream(topic, response, bus) {
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
  const relay = (event) => response.write(`data: ${JSON.stringify(event)}\n\n`);
  bus.on(topic, relay);
  const keepalive = setInterval(() => response.write(':\n\n'), KEEPALIVE_MS);

  response.once('close', () => {
    bus.off(topic, relay);
  });
}

module.exports = { stream };
