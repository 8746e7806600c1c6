repo: example/booking
language: JavaScript
title: Stay dates
source: sources/stay-dates
public_test: |-
  node -e "
  const { describeStay } = require('./src/stay');
  assert.equal(describeStay('2026-01-31', '2026-02-02').nights, 2);"
tracks: [scan, repair, retry]
