// The same arithmetic as `combine` in needleboard/stats/mix.py. A test holds the two together.

const Z = 1.959963984540054;
const dot = (first, second) => first.reduce((sum, value, index) => sum + value * second[index], 0);
const column = (rows, index) => rows.map((row) => row[index]);

function interval(rate, variance, cases) {
  const trials = (cases * (cases * rate * (1 - rate) + 1)) / (cases * cases * variance + 1);
  const padded = trials + Z * Z;
  const centre = (rate * trials + (Z * Z) / 2) / padded;
  const reach = Z * Math.sqrt((centre * (1 - centre)) / padded);
  return [Math.min(Math.max(centre - reach, 0), rate), Math.min(Math.max(centre + reach, rate), 1)];
}

/** Each entry's weighted rate, low and high; NaN if no bug has any weight. */
export function combine(figures, weights) {
  const [sizes, nn, neighbours] = [0, 1, 2].map((index) => column(figures.strata, index));
  const total = dot(weights, sizes);
  if (total === 0) return figures.entries.map(() => [NaN, NaN, NaN]);
  const share = weights.map((weight) => weight / total);
  const nearby = share.map(() => 0);
  for (const [first, second, count] of figures.pairs) {
    nearby[first] += share[second] * count;
    nearby[second] += share[first] * count;
  }
  const alone = share.map((part) => part * part);
  const together = share.map((part, index) => (part * nearby[index]) / Math.max(neighbours[index], 1));
  const squares = dot(alone, nn) + dot(together, neighbours);

  return figures.entries.map((entry) => {
    const [h, hh, hn, crossHh, crossHn] = [0, 1, 2, 3, 4].map((index) => column(entry, index));
    const rate = Math.min(dot(h, weights) / total, 1);
    const spread = dot(hh, alone) + dot(crossHh, together) - rate * (dot(hn, alone) + dot(crossHn, together));
    const variance = Math.max(spread + rate * rate * squares, 0);
    return [rate, ...interval(rate, variance, Math.max(1 / (squares * figures.skew), 1))];
  });
}
