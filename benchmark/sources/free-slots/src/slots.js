'use strict';

/** @typedef {{ start: number, end: number }} Span Minutes from midnight; the end is excluded. */

/**
 * @param {Span} hours
 * @param {Span[]} booked
 */
function freeSpans(hours, booked) {
  const sorted = [...booked].sort((a, b) => a.start - b.start);
  const free = [];
  let cursor = hours.start;
  for (let index = 0; index < sorted.length && cursor < hours.end; index++) {
    const { start, end } = sorted[index];
    if (start > cursor) free.push({ start: cursor, end: Math.min(start, hours.end) });
    cursor = Math.max(cursor, end);
  }
  if (cursor < hours.end) free.push({ start: cursor, end: hours.end });
  return free;
}

module.exports = { freeSpans };
