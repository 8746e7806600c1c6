// A leaderboard's filters, and its box for all figures. The page's address keeps both.

import { remember, restore, setQuery } from "./parts.js";
import { showEveryRow } from "./sorting.js";

// The home page's introduction can embed other boards above its own.
const board = document.querySelector(".page > .leaderboard");
const form = board.querySelector("form");
const allFigures = board.querySelector(".all-figures");

if (allFigures) {
  allFigures.checked = new URLSearchParams(location.search).has("all") || Boolean(board.querySelector(".extra[aria-sort]"));
  allFigures.addEventListener("change", () => setQuery({ all: allFigures.checked ? "figures" : null }));
}

async function narrow() {
  const rows = await showEveryRow(board.querySelector("table"));
  if (!rows) return;
  const chosen = [...new FormData(form)].filter(([, value]) => value);
  for (const row of rows) row.hidden = chosen.some(([name, value]) => row.getAttribute(`data-${name}`) !== value);
  const shown = rows.filter((row) => !row.hidden).length;
  const status = form.querySelector("[role=status]");
  status.textContent = chosen.length ? `${shown} of ${rows.length} shown, with their ranks on the whole board` : "";
}

if (form) {
  restore(form, /^(run-by|model|weights|versions)$/, form.parentElement);
  form.addEventListener("input", () => {
    remember(form);
    narrow();
  });
  if ([...new FormData(form).values()].some(Boolean)) narrow();
}
