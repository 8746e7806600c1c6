repo: example/gateway
language: JavaScript
title: Response time report
source: sources/response-times
public_test: |-
  node -e "
  const { report } = require('./src/timings');
  assert.equal(report(['20', '-']).count, 1);"
tracks: [scan, repair, retry]
