'use strict';

const LONGEST = 60;
const CONTROL = /[\x00-\x1f\x7f]/g;

function tidyName(typed) {
  const name = typed.replace(CONTROL, ' ').replace(/\s+/g, ' ').trim();
  return [...name].slice(0, LONGEST).join('').trimEnd();
}

function rename(room, typed) {
  const name = tidyName(typed);
  if (name === '') throw new RangeError('a room needs a name');
  return { ...room, name };
}

module.exports = { rename, tidyName };
