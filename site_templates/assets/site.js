// Every page: tables that sort, and links that open the run they point at.

const collator = new Intl.Collator("en", { numeric: true });

/** Order two values. Unknown ones come last in either direction. */
export function ordered(first, second, direction) {
  if (first === null || second === null) return (first === null) - (second === null);
  const numbers = typeof first === "number" && typeof second === "number";
  return direction * (numbers ? first - second : collator.compare(first, second));
}

function sortValue(cell) {
  if (cell.matches(".number, .score, .rank, .heat td")) {
    return "value" in cell.dataset ? Number(cell.dataset.value) : null;
  }
  return cell.dataset.value ?? cell.textContent.trim();
}

function sortBy(heading) {
  const table = heading.closest("table");
  const now = heading.getAttribute("aria-sort");
  const ascending = now ? now === "descending" : heading.dataset.sort === "up";
  table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const detail = { column: heading.cellIndex, direction: ascending ? 1 : -1 };
  // A table that has more rows than it shows sorts itself, and cancels this.
  if (!table.dispatchEvent(new CustomEvent("sort", { detail, cancelable: true }))) return;
  const rows = [...table.tBodies[0].rows].map((row) => [sortValue(row.cells[detail.column]), row]);
  rows.sort(([first], [second]) => ordered(first, second, detail.direction));
  table.tBodies[0].append(...rows.map(([, row]) => row));
}

for (const heading of document.querySelectorAll("th[data-sort]")) {
  const title = heading.querySelector(".title");
  const button = Object.assign(document.createElement("button"), { type: "button", className: "title" });
  button.append(...title.childNodes);
  button.addEventListener("click", () => sortBy(heading));
  title.replaceWith(button);
}

for (const button of document.querySelectorAll(".copy button")) {
  button.addEventListener("click", async () => {
    const text = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(text.textContent);
      button.textContent = "Copied";
    } catch {
      // A site that is served without HTTPS has no clipboard.
      getSelection().selectAllChildren(text);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

function showTarget() {
  const target = document.getElementById(location.hash.slice(1));
  if (target?.matches("details")) target.open = true;
  else if (target?.matches(".elsewhere a")) location.replace(target.href);
}
addEventListener("hashchange", showTarget);
showTarget();
