repo: example/chat
language: JavaScript
title: Message grouping
source: sources/message-groups
public_test: |-
  node -e "
  const { groupMessages } = require('./src/grouping');
  assert.equal(groupMessages([{ author: 'a', at: 0 }, { author: 'b', at: 1 }]).length, 2);"
tracks: [scan, repair, retry]
