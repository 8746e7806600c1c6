'use strict';

const DAY_MS = 24 * 60 * 60 * 1000;

/** @param {string} text A day, as YYYY-MM-DD. */
function parseDay(text) {
  const parts = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text);
  if (!parts) throw new RangeError(`not a date: ${text}`);
  const [year, month, day] = parts.slice(1).map(Number);
  return new Date(Date.UTC(year, month, day));
}

function describeStay(arrival, departure) {
  const from = parseDay(arrival);
  const nights = (parseDay(departure).getTime() - from.getTime()) / DAY_MS;
  if (nights < 1) throw new RangeError('a stay is at least one night');
  return { checkIn: from.toISOString(), nights };
}

module.exports = { describeStay };
