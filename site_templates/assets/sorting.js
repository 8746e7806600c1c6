// Tables that sort, over all of their pages. The page's address keeps the choice.

import { address, element, setQuery } from "./parts.js";

const collator = new Intl.Collator("en", { numeric: true });
const tables = [...document.querySelectorAll("table")].filter((table) => table.querySelector("th[data-sort]"));
// By table: all of its rows, in the order in which they were published.
const published = new Map();

/** Order two values. Unknown ones come last in either direction. */
export function ordered(first, second, direction) {
  if (first === null || second === null) return (first === null) - (second === null);
  const numbers = typeof first === "number" && typeof second === "number";
  return direction * (numbers ? first - second : collator.compare(first, second));
}

function sortValue(cell, position) {
  // Ranges of rank overlap, so only the published order says which comes first.
  if (cell.matches(".rank")) return "value" in cell.dataset ? position : null;
  if (cell.matches(".unknown")) return null;
  if (cell.matches(".number, .score, .heat td")) return "value" in cell.dataset ? Number(cell.dataset.value) : null;
  return cell.dataset.value ?? cell.textContent.trim();
}

async function rowsOnPage(url, label) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${response.status}: ${url}`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const box = [...page.querySelectorAll(".scroll")].find((other) => other.getAttribute("aria-label") === label);
  for (const link of box?.querySelectorAll("a") ?? []) link.href = new URL(link.getAttribute("href"), url);
  return [...(box?.querySelector("tbody").rows ?? [])];
}

async function allRows(table) {
  const pages = table.dataset.pages?.split(" ");
  if (!pages) return [...table.tBodies[0].rows];
  const box = table.parentElement;
  const status = element("p", { class: "caption sorting", role: "status" }, "Loading the rows of the other pages…");
  if (box.previousElementSibling?.matches(".sorting")) box.previousElementSibling.remove();
  box.before(status);
  try {
    const label = box.getAttribute("aria-label");
    const rows = (await Promise.all(pages.map((page) => rowsOnPage(address(page), label)))).flat();
    table.tBodies[0].replaceChildren(...rows);
    status.textContent = `This table now has the ${rows.length.toLocaleString("en")} rows of every page.`;
    if (box.nextElementSibling?.matches(".pager") && table.matches(".whole-list")) box.nextElementSibling.remove();
    return rows;
  } catch {
    status.textContent = "The other pages could not be loaded, so the table is not sorted or filtered. Try again.";
    return null;
  }
}

/** Put the rows of all of a table's pages into it, once. Gives them as published, or null if they did not load. */
export async function showEveryRow(table) {
  if (!published.has(table)) published.set(table, allRows(table));
  const rows = await published.get(table);
  if (!rows) published.delete(table);
  return rows;
}

const parameter = (table) => `sort${tables.indexOf(table) ? tables.indexOf(table) + 1 : ""}`;
const choice = (heading, order) => `${heading.querySelector(".title").textContent}.${order === "ascending" ? "up" : "down"}`;

function mark(table, heading, order) {
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading?.setAttribute("aria-sort", order);
  setQuery({ [parameter(table)]: heading && choice(heading, order) });
}

function chosen(table) {
  const heading = table.querySelector("[aria-sort]");
  return heading && { column: heading.cellIndex, direction: heading.getAttribute("aria-sort") === "ascending" ? 1 : -1 };
}

/** Scrolls the table sideways, but not the page. On a phone the sorted column can lie beyond the edge. */
function bringIntoView(heading) {
  const box = heading.closest(".scroll");
  box.scrollLeft += Math.max(heading.getBoundingClientRect().right - box.getBoundingClientRect().right, 0);
}

async function sort(table) {
  // A table whose rows come from a script sorts itself, and cancels this.
  if (!table.dispatchEvent(new CustomEvent("sort", { detail: chosen(table), cancelable: true }))) return;
  const rows = await showEveryRow(table);
  if (!rows) return mark(table, null);
  const { column, direction } = chosen(table);
  const valued = rows.map((row, position) => [sortValue(row.cells[column], position), row]);
  valued.sort(([first], [second]) => ordered(first, second, direction));
  table.tBodies[0].replaceChildren(...valued.map(([, row]) => row));
  bringIntoView(table.querySelector("[aria-sort]"));
}

for (const table of tables) {
  const asked = new URLSearchParams(location.search).get(parameter(table));
  for (const heading of table.querySelectorAll("th[data-sort]")) {
    const title = heading.querySelector(".title");
    const button = element("button", { type: "button", class: "title" }, [...title.childNodes]);
    title.replaceWith(button);
    button.addEventListener("click", () => {
      const now = heading.getAttribute("aria-sort");
      mark(table, heading, (now ? now === "descending" : heading.dataset.sort === "up") ? "ascending" : "descending");
      sort(table);
    });
    const order = ["ascending", "descending"].find((way) => choice(heading, way) === asked);
    if (order) mark(table, heading, order);
  }
}

export const sortAsAsked = () => Promise.all(tables.filter(chosen).map(sort));
