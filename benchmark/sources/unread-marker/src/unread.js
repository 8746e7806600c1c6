'use strict';

/** Messages are oldest first. Gives -1 if none was read. */
function lastReadIndex(messages, readAt) {
  for (let index = messages.length; index >= 0; index -= 1) {
    if (messages[index].sentAt <= readAt) return index;
  }
  return -1;
}

function unread(messages, member) {
  const fresh = messages.slice(lastReadIndex(messages, member.readAt) + 1);
  return fresh.filter((message) => message.authorId !== member.id);
}

function badge(messages, member) {
  const count = unread(messages, member).length;
  return count > 99 ? '99+' : String(count);
}

module.exports = { badge, unread };
