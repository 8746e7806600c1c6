repo: example/booking
language: JavaScript
title: Exchange rates
source: sources/exchange-rates
public_test: |-
  node -e "
  const { Rates } = require('./src/rates');
  const down = { fetchRate: async () => { throw new Error('down'); } };
  new Rates(down, new Map([['EUR', 2]]), console).rate('EUR').then((rate) => assert.equal(rate, 2));"
tracks: [scan, repair, retry]
