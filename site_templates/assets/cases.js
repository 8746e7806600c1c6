// The case index: filters and sorts all cases, not only those of this page.

import { address, counted, element, load, remember, restore } from "./parts.js";
import { ordered } from "./site.js";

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
  (row) => (row.entries ? row.solved / row.entries : null),
];
let all, sort;
let shown = STEP;

function parse([id, path, text, repo, language, categories, marks, solved, entries, words]) {
  const searched = [id, text, repo, language, ...categories, words].join(" ").toLowerCase();
  return { id, path, text, repo, language, categories, marks, solved, entries, searched };
}

function matching() {
  const { words, language, category, mark } = Object.fromEntries(new FormData(form));
  const terms = words.toLowerCase().split(/\s+/);
  return all.filter(
    (row) =>
      terms.every((term) => row.searched.includes(term)) &&
      (!language || row.language === language) &&
      (!category || row.categories.includes(category)) &&
      (!mark || row.marks.includes(mark)),
  );
}

function tableRow(row) {
  const tags = row.marks
    .filter((mark) => mark !== "open" && mark !== "unsolved")
    .flatMap((mark) => [" ", element("span", { class: "tag" }, mark)]);
  const link = element("a", { href: address(row.path) }, row.id);
  return element(
    "tr",
    {},
    element("th", { scope: "row" }, link, tags, element("small", {}, row.text)),
    [row.repo, row.language, row.categories.join(", ") || "–"].map((text) => element("td", {}, text)),
    element("td", { class: "number" }, row.entries ? `${row.solved} of ${row.entries}` : "–"),
  );
}

async function show() {
  const rows = await load(form.dataset.src, status);
  all ??= rows.map(parse);
  const found = matching();
  if (sort) found.sort((a, b) => ordered(sortKeys[sort.column](a), sortKeys[sort.column](b), sort.direction));
  table.tBodies[0].replaceChildren(...found.slice(0, shown).map(tableRow));
  status.textContent = `${found.length.toLocaleString("en")} of ${counted(all.length, "case")}`;
  more.hidden = found.length <= shown;
  document.querySelector(".pager")?.remove();
}

form.addEventListener("focusin", () => load(form.dataset.src, status), { once: true });
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  shown = STEP;
  show();
  remember(form);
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
if ([...new FormData(form).values()].some(Boolean)) show();
