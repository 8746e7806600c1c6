repo: example/gateway
language: JavaScript
title: Upstream replies
source: sources/upstream-replies
public_test: |-
  node -e "
  const { forward } = require('./src/replies');
  const slow = { send: async () => { throw { code: 'ETIMEDOUT' }; } };
  forward(slow, {}).then((reply) => assert.equal(reply.status, 504));"
tracks: [scan, repair, retry]
