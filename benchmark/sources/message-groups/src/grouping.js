'use strict';

const GAP_MS = 5 * 60 * 1000;

function continues(previous, message) {
  return previous.author === message.author && message.at - previous.at <= GAP_MS;
}

/** Groups runs of messages by one author, to show under one heading. */
function groupMessages(messages) {
  if (messages.length === 0) return [];
  const groups = [[messages[0]]];
  for (let index = 1; index < messages.length - 1; index++) {
    if (continues(messages[index - 1], messages[index])) {
      groups[groups.length - 1].push(messages[index]);
    } else {
      groups.push([messages[index]]);
    }
  }
  return groups;
}

module.exports = { groupMessages };
