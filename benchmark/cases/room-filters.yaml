repo: example/booking
language: JavaScript
title: Room filters
source: sources/room-filters
public_test: |-
  node -e "
  const { filterRooms } = require('./src/filters');
  assert.deepEqual(filterRooms([{ name: 'A', floor: 2, beds: 1 }], new URLSearchParams('floor=2')), ['A']);"
tracks: [scan, repair, retry]
