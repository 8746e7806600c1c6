// The case index: filters and sorts all cases, not only those of this page.

import { find, summary, terms } from "./finding.js";
import { address, counted, element, load, remember, restore } from "./parts.js";
import { keep, kept, returnToPlace } from "./place.js";
import { ordered } from "./sorting.js";

const STEP = 100;
const form = document.getElementById("_filter");
const status = document.getElementById("_count");
const more = document.getElementById("_more");
const table = document.querySelector("table.cases");
const sortKeys = [
  (row) => row.id,
  (row) => row.repo,
  (row) => row.language,
  (row) => row.categories.join(", ") || null,
  (row) => row.solved,
];
let sort;
let shown = kept("shown") ?? STEP;
let asked = 0;

/** Every case, in the order of the search index, with one board's results. */
async function allRows(board) {
  const [cases, results] = await Promise.all([
    load(address("data/cases.json")),
    board ? load(address(`data/solved/${board}.json`)) : { solved: [] },
  ]);
  const unsolved = new Set(results.unsolved);
  return cases.map(([id, repo, language, categories, marks], number) => {
    const result = { solved: results.solved[number] ?? null, entries: results.entries, unsolved: unsolved.has(number) };
    return { number, id, repo, language, categories, marks, ...result };
  });
}

async function matching({ words, language, category, mark, board }) {
  const wanted = terms(words);
  const [all, found] = await Promise.all([allRows(board || form.dataset.board), wanted.length && find("cases", wanted)]);
  const rows = (found ? found.map(({ number }) => all[number]) : all).filter(
    (row) =>
      (!language || row.language === language) &&
      (!category || row.categories.includes(category)) &&
      (!mark || (mark === "unsolved" ? row.unsolved : row.marks.includes(mark))),
  );
  if (sort) rows.sort((a, b) => ordered(sortKeys[sort.column](a), sortKeys[sort.column](b), sort.direction));
  return { rows, total: all.length, wanted };
}

async function tableRow(row, wanted) {
  const { href, nodes } = await summary("cases", row.number, wanted);
  const tags = row.marks.filter((mark) => mark !== "open").flatMap((mark) => [" ", element("span", { class: "tag" }, mark)]);
  const cell = (content, kind = "") => element("td", { class: content ? kind : `${kind} unknown` }, content || "–");
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, element("a", { href }, row.id), tags, element("small", {}, nodes)),
    [row.repo, row.language, row.categories.join(", ")].map((content) => cell(content)),
    cell(row.solved !== null && `${row.solved} of ${row.entries}`, "number"),
  );
}

async function show() {
  const turn = ++asked;
  keep("shown", shown);
  table.setAttribute("aria-busy", "true");
  let listed = [];
  let note = "The cases could not be loaded. Check your connection and try again.";
  let left = 0;
  try {
    const { rows, total, wanted } = await matching(Object.fromEntries(new FormData(form)));
    if (turn !== asked) return;
    listed = await Promise.all(rows.slice(0, shown).map((row) => tableRow(row, wanted)));
    note = `${rows.length.toLocaleString("en")} of ${counted(total, "case")}`;
    left = rows.length - listed.length;
  } finally {
    // Also after a failure, so that the last answer does not stand under a new question.
    if (turn === asked) {
      table.tBodies[0].replaceChildren(...listed);
      table.removeAttribute("aria-busy");
      status.textContent = note;
      more.hidden = !left;
      document.querySelector(".pager")?.remove();
      returnToPlace();
    }
  }
}

form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  shown = STEP;
  remember(form);
  show();
});
table.addEventListener("sort", (event) => {
  event.preventDefault();
  sort = event.detail;
  show();
});
more.addEventListener("click", () => {
  shown += STEP;
  show();
});
restore(form);
if ([...new FormData(form).values()].some(Boolean) || shown > STEP) show();
