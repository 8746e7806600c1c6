'use strict';

const MAX_KEYWORDS = 20;

function setKeywords(member, keywords) {
  const cleaned = keywords.map((keyword) => keyword.trim()).filter(Boolean);
  if (cleaned.length > MAX_KEYWORDS) throw new RangeError('too many keywords');
  member.keywords = cleaned;
}

function mentions(text, keyword) {
  return new RegExp(keyword, 'i').test(text);
}

function membersToAlert(members, message) {
  return members
    .filter((member) => member.id !== message.author)
    .filter((member) => member.keywords.some((keyword) => mentions(message.text, keyword)))
    .map((member) => member.id);
}

module.exports = { membersToAlert, setKeywords };
