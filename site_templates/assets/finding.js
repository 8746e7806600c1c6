// Looks words up in an index that needleboard/site/parts/search.py wrote, loading only the pieces that hold them.

import { address, element, load, withCode } from "./parts.js";

const KEY_LENGTH = 40;
// A query of a letter or two can begin the keys of many pieces. The key that equals it is always in the first.
const MOST_PIECES = 6;
const NAME = /[\p{L}\p{N}]+(?:[_./:-]+[\p{L}\p{N}]+)*(?:\+\+|#)?/gu;
// What follows a path in `shop/cart.py:19–21`, as pages write a place. The index has only the path.
const LINES = /(?<=\.\p{L}[\p{L}\p{N}+]*)(?::|#L)\d+(?:[:–-]L?\d+)*/gu;
// Characters shown before a match, and in all.
const [BEFORE, SHOWN] = [40, 150];
const WORD = /[\p{L}\p{N}]+/gu;

const read = (index, name) => load(address(`search/${index}/${name}.json`));
const asKey = (text) => [...text].slice(0, KEY_LENGTH).join("").toLowerCase().replaceAll("ς", "σ");

/** The names and words in a query. */
export const terms = (query) => query.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").replace(LINES, "").match(NAME) ?? [];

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

async function stored(index, kind, number) {
  const { perFile } = await read(index, "index");
  return (await read(index, `${kind}-${Math.floor(number / perFile[kind])}`))[number % perFile[kind]];
}

/** Where a term is in the texts: at the start of a word if anywhere, or else inside one, or else word by word. */
function patternOf(term, texts) {
  const spelled = (name) => [...name].map((letter) => `${letter.replace(/[.+]/, "\\$&")}\\p{M}*`).join("");
  const atStart = (name) => `(?<![\\p{L}\\p{N}\\p{M}])${spelled(name)}`;
  const tried = [atStart(term), spelled(term), term.match(WORD).map(atStart).join("|")];
  return tried.map((source) => new RegExp(source, "iu")).find((pattern) => texts.some((text) => pattern.test(text)));
}

/** A passage of the text that has most of the terms, as nodes with the terms marked. Null if no text has any. */
function passage(searched, wanted) {
  const texts = searched.map((text) => text.normalize("NFKD").replaceAll("`", "").replace(/\s+/g, " "));
  const patterns = wanted.map((term) => patternOf(term, texts)).filter(Boolean);
  if (!patterns.length) return null;
  const hits = (text) => patterns.filter((pattern) => pattern.test(text)).length;
  const text = texts.reduce((best, other) => (hits(other) > hits(best) ? other : best));
  const any = new RegExp(`(${patterns.map(({ source }) => source).join("|")})`, "iu");
  const first = text.search(any);
  const space = text.indexOf(" ", first - BEFORE);
  const start = first <= BEFORE ? 0 : space >= 0 && space < first ? space + 1 : first - BEFORE;
  const shown = `${start ? "…" : ""}${text.slice(start, start + SHOWN)}${text[start + SHOWN] ? "…" : ""}`;
  return shown.split(any).map((piece, index) => (index % 2 ? element("mark", {}, piece.normalize()) : piece.normalize()));
}

/** What to show of a document: the passage that matched the terms, or else its summary. */
export async function summary(index, number, wanted) {
  const [[path, title, text], texts] = await Promise.all([
    stored(index, "summaries", number),
    wanted.length ? stored(index, "texts", number) : [],
  ]);
  return { href: address(path), title, nodes: passage(texts, wanted) ?? withCode(text) };
}
