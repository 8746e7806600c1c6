// Every page's header: the search, and the menus of `nav`.

import { address, counted, element } from "./parts.js";

const GROUPS = [
  { index: "pages", noun: "page", step: 5 },
  { index: "cases", noun: "case", step: 10 },
];
const form = document.querySelector("form.search");
const field = form.querySelector("input");
const panel = form.querySelector(".results");
const [status, lists] = panel.children;
let asked = 0;
let searching;

function link({ href, title, nodes }) {
  return element("li", {}, element("a", { href }, element("b", {}, title), element("small", {}, nodes)));
}

async function group(finding, { index, noun, step }, query) {
  const wanted = finding.terms(query);
  const found = await finding.find(index, wanted);
  const list = element("ul", { "aria-label": `Matching ${noun}s` });
  const more = element("button", { type: "button" }, `More ${noun}s`);
  async function extend() {
    const start = list.children.length;
    const next = await Promise.all(found.slice(start, start + step).map(({ number }) => finding.summary(index, number, wanted)));
    if (list.children.length === start) list.append(...next.map(link));
    if (more === document.activeElement) list.children[start].firstChild.focus();
    more.hidden = list.children.length === found.length;
  }
  more.addEventListener("click", () => extend().catch(failed));
  await extend();
  const inIndex = element("a", { href: address(`cases/?${new URLSearchParams({ words: query })}`) }, "Filter and sort them");
  const heading = element("p", {}, counted(found.length, noun), index === "cases" && found.length > 1 ? inIndex : []);
  return { found, noun, section: element("section", {}, heading, list, more) };
}

function failed() {
  status.className = "";
  status.textContent = "The search could not be loaded. Check your connection and try again.";
}

async function search() {
  const turn = ++asked;
  const query = field.value;
  try {
    const finding = await import("./finding.js");
    const answers = finding.terms(query).length ? GROUPS.map((kind) => group(finding, kind, query)) : [];
    const groups = (await Promise.all(answers)).filter(({ found }) => found.length);
    if (turn !== asked) return;
    groups.sort((first, second) => second.found[0].score - first.found[0].score);
    lists.replaceChildren(...groups.map(({ section }) => section));
    status.className = groups.length ? "unseen" : "";
    status.textContent = groups.map(({ found, noun }) => counted(found.length, noun)).join(", ") || "Nothing matches.";
  } catch {
    if (turn !== asked) return;
    lists.replaceChildren();
    failed();
  }
  panel.hidden = !query.trim() || !form.contains(document.activeElement);
}

function closeAllBut(target) {
  if (!form.contains(target)) panel.hidden = true;
  for (const menu of document.querySelectorAll(".sections details")) menu.open &&= menu.contains(target);
}

field.addEventListener("input", () => (searching = search()));
field.addEventListener("focus", () => field.value && panel.hidden && search());
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await searching;
  lists.querySelector("li a")?.click();
});
// A link to a heading of this very page loads nothing.
lists.addEventListener("click", ({ target }) => target.closest("a") && closeAllBut(null));
form.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const stops = [field, ...lists.querySelectorAll("li a, button:not([hidden])")];
  stops.at((stops.indexOf(document.activeElement) + step) % stops.length).focus();
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    if (form.contains(event.target)) field.focus();
    closeAllBut(null);
  } else if (event.key === "/" && !event.target.matches("input, select, textarea")) {
    event.preventDefault();
    field.select();
    field.focus();
  }
});
for (const name of ["pointerdown", "focusin"]) addEventListener(name, ({ target }) => target.nodeType && closeAllBut(target));
// On a slow connection the reader may have typed already.
if (field.value) searching = search();
