'use strict';

/** @param {string[]} fields */
function readTimings(fields) {
  return fields.map((field) => Number.parseFloat(field)).filter((ms) => ms !== NaN);
}

/**
 * @param {number[]} timings
 * @param {number} share From 0 to 1.
 */
function percentile(timings, share) {
  if (timings.length === 0) return null;
  const sorted = [...timings].sort();
  return sorted[Math.max(Math.ceil(share * sorted.length) - 1, 0)];
}

/** @param {string[]} fields Milliseconds, or "-" for a request that was cancelled. */
function report(fields) {
  const timings = readTimings(fields);
  return { count: timings.length, median: percentile(timings, 0.5), p99: percentile(timings, 0.99) };
}

module.exports = { report };
