// Looks words up in an index that needleboard/site/parts/search.py wrote, loading only the pieces that hold them.

import { address, load } from "./parts.js";

const KEY_LENGTH = 40;
// A whole word is always in the first. A letter or two can begin the keys of many more.
const MOST_PIECES = 6;
const NAME = /[\p{L}\p{N}]+(?:[_./:-]+[\p{L}\p{N}]+)*/gu;
const WORD = /[\p{L}\p{N}]+/gu;

const read = (index, name) => load(address(`search/${index}/${name}.json`));
const asKey = (text) => [...text].slice(0, KEY_LENGTH).join("").toLowerCase().replaceAll("ς", "σ");

/** The names and words in a query. */
export const terms = (query) => query.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").match(NAME) ?? [];

/** Scores by document. The whole key counts for more than its beginning, and a title for more than text. */
async function beginningWith(index, wanted) {
  const { starts } = await read(index, "index");
  const numbers = [...starts.keys()].filter(
    (number) => starts[number].startsWith(wanted) || (starts[number] < wanted && !(starts[number + 1] <= wanted)),
  );
  const pieces = await Promise.all(numbers.slice(0, MOST_PIECES).map((number) => read(index, `keys-${number}`)));
  const scores = new Map();
  for (const [key, steps] of pieces.flat()) {
    if (!key.startsWith(wanted)) continue;
    let posting = 0;
    for (const step of steps) {
      posting += step;
      const score = (key === wanted ? 3 : 1) * (posting % 2 ? 2 : 1);
      scores.set(posting >> 1, Math.max(score, scores.get(posting >> 1) ?? 0));
    }
  }
  return scores;
}

function inAll([first, ...others]) {
  const shared = [...first].filter(([number]) => others.every((scores) => scores.has(number)));
  return new Map(shared.map(([number, score]) => [number, others.reduce((sum, scores) => sum + scores.get(number), score)]));
}

/** A name that is nowhere as typed is looked up word by word, so that `off-by-one` finds "off by one". */
async function withTerm(index, term) {
  const whole = await beginningWith(index, asKey(term));
  const words = term.match(WORD);
  // A key holds only the start of a long name, and its last words may be what tells it apart.
  const long = term.length > KEY_LENGTH;
  if (words.length === 1 || (whole.size && !long)) return whole;
  const byWord = await Promise.all(words.map((word) => beginningWith(index, asKey(word))));
  return inAll(whole.size ? [whole, ...byWord] : byWord);
}

/** The documents that have all of the terms, as `{number, score}`, best first. */
export async function find(index, wanted) {
  const scores = inAll(await Promise.all(wanted.map((term) => withTerm(index, term))));
  const found = [...scores].map(([number, score]) => ({ number, score }));
  return found.sort((first, second) => second.score - first.score || first.number - second.number);
}

/** What to show of a document. */
export async function summary(index, number) {
  const { summariesPerFile } = await read(index, "index");
  const file = await read(index, `summaries-${Math.floor(number / summariesPerFile)}`);
  const [path, title, text] = file[number % summariesPerFile];
  return { href: address(path), title, text };
}
