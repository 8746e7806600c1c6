// Compares two entries from their own files. Every interval and every call was made when the site was built.

import { NOT_LOADED, address, element, fill, load, percent, points, quoted } from "./parts.js";
import { scoreCell, setQuery, withCode } from "./parts.js";
import { keep, kept, returnToPlace } from "./place.js";

const STEP = 20;
const panel = document.getElementById("_compare");
const form = panel.querySelector("form");
const verdict = panel.querySelector("[data-part=verdict]");
const details = panel.querySelector("[data-part=details]");
const { src, verb, one, many, among, cases, few, decimals } = panel.dataset;
let latest = 0;

async function chosen(select) {
  const option = { id: select.value, row: select.selectedIndex, name: select.selectedOptions[0].text };
  return { ...option, ...(await load(`${src}entries/${option.id}.json`)) };
}

const number = (amount) => amount.toLocaleString("en");
const targetCount = (amount, kind = "") => `${number(amount)} ${kind}${amount === 1 ? one : many}`;
const named = (call, a, b) => call.replace(/{[ab]}/, (field) => (field === "{a}" ? a : b).name);

function judgement(board, a, b) {
  if (a.id === b.id) return ["Choose two different tools", ""];
  const waiting = [a, b].filter((entry) => entry.progress);
  if (waiting.length) {
    return ["No call until both are judged", waiting.map(({ name, progress }) => `${name}: ${progress}.`).join(" ")];
  }
  if (!a.rate || !b.rate) return ["They cannot be compared", `${(a.rate ? b : a).name} has no score.`];
  const [first, second] = a.rate[0] >= b.rate[0] ? [a, b] : [b, a];
  const [low, high] = [first.low[second.row], -second.low[first.row]];
  const [least, most] = [low, high].map((end) => points(Math.abs(end) / 1000, Number(decimals)).replace("+", ""));
  const range = low < 0 ? `between ${least} percentage points behind and ${most} ahead` : `${least} to ${most} percentage points ahead`;
  const call = board.calls[a.calls[b.row]];
  const sentences = [
    `On ${cases}, ${first.name} scores ${percent(first.rate[0])} and ${second.name} ${percent(second.rate[0])}.`,
    `On more like them, ${first.name} would likely be ${range}.`,
  ];
  if (few) sentences.push(`Fewer than ${few} count towards the score, too few to rely on that range.`);
  else if (low > 0 && call === board.calls.at(-1)) sentences.push("But among many tools, some such gaps appear by luck.");
  return [named(call, a, b), sentences.join(" ")];
}

function combined(board, a, b) {
  const sentences = [`Alone, ${a.name} ${verb} ${number(a.alone)} and ${b.name} ${verb} ${number(b.alone)}.`];
  if (a.second === b.row) sentences.push(`${b.name} is the best second tool for ${a.name}.`);
  else if (a.second !== null) {
    sentences.push(`The best second tool for ${a.name} is ${form.b.options[a.second].text}: together they ${verb} ${number(a.together[a.second])}.`);
  }
  const title = `Together they ${verb} ${number(a.together[b.row])} of the ${targetCount(board.targets.length, among && "public ")}`;
  if (among) sentences.unshift(`The secret ${many} above cannot be combined without giving answers away, so this uses the public ones.`);
  return element("section", { class: "together" }, element("h2", {}, title), element("p", {}, sentences.join(" ")));
}

function table(label, headings, rows) {
  const head = element("tr", {}, headings.map(([text, kind]) => element("th", { scope: "col", class: kind }, text)));
  const made = element("table", { class: "data pairs" }, element("thead", {}, head), element("tbody", {}, rows));
  return element("div", { class: "scroll", role: "group", tabindex: 0, "aria-label": label }, made);
}

/** Successes, noise, and cost or time, as the ranking shows them. */
function sideBySide(board, a, b) {
  const cell = (shown) => element("td", {}, shown ? [shown[1], element("small", {}, shown[2])] : "–");
  const rows = board.measures.map(([title, gist], index) =>
    element("tr", {}, element("th", { scope: "row" }, title, element("small", {}, gist)), [a, b].map(({ measures }) => cell(measures[index]))),
  );
  return table("Side by side", [[`On ${cases}`, "name"], [a.name, ""], [b.name, ""]], rows);
}

function byCategory(board, a, b) {
  const rows = board.categories.map(([label, size], index) => {
    const [[ours, calls], [theirs]] = [a.categories[index], b.categories[index]];
    const call = board.calls[calls[b.row]];
    return element(
      "tr",
      {},
      element("th", { scope: "row" }, label, element("small", {}, targetCount(size))),
      [ours, theirs].map(scoreCell),
      element("td", { class: call.includes("{") ? "" : "muted" }, named(call, a, b)),
    );
  });
  const headings = [["Category", "name"], [a.name, "score"], [b.name, "score"], ["Answer", ""]];
  return [
    element("h2", {}, "By category"),
    element("p", { class: "caption" }, `Of the ${many}${among}, the share that each ${verb}, with its likely range.`),
    table("By category", headings, rows),
  ];
}

function onlyOne(targets, entry, other) {
  const shared = new Set([...other.hits, ...other.pending]);
  const unshared = entry.hits.filter((target) => !shared.has(target));
  const list = element("ul", { class: "targets" });
  const more = element("button", { type: "button", class: "button quiet" }, "Show more");
  const listName = `only ${entry.id} ${other.id}`;
  const extend = (length) => {
    keep(listName, length);
    for (const target of unshared.slice(list.children.length, length)) {
      const [name, path, text] = targets[target];
      const link = element("a", { href: `${address(path)}#${other.id}` }, name);
      list.append(element("li", {}, link, element("span", {}, withCode(text))));
    }
    more.hidden = list.children.length === unshared.length;
  };
  more.addEventListener("click", () => extend(list.children.length * 2 + STEP));
  extend(kept(listName) ?? STEP);
  const caption = `${targetCount(unshared.length)}${among}${unshared.length ? `. Each leads to the result of ${other.name}` : ""}.`;
  const title = element("h2", {}, `Only ${entry.name} ${verb}`);
  return element("section", {}, title, element("p", { class: "caption" }, caption), list, more);
}

function say(title, ...text) {
  const summary = element("div", {}, element("h2", {}, title), element("p", {}, text));
  verdict.replaceChildren(element("section", { class: "lead" }, summary));
}

function sayNotLoaded() {
  const again = element("button", { type: "button", class: "button quiet" }, "Try again");
  again.addEventListener("click", show);
  say("No comparison", NOT_LOADED, " ", again);
}

async function show() {
  const turn = ++latest;
  // The last pair's result must never stand under the new names.
  details.replaceChildren();
  const absent = [form.a, form.b].filter((select) => !select.value).map((select) => quoted(unknown[select.name]));
  if (absent.length) return say(`This board has no entry ${absent.join(" or ")}`, "Choose one from the list above.");
  say("Loading…");
  const loaded = await Promise.all([load(`${src}board.json`), chosen(form.a), chosen(form.b)]).catch(() => null);
  if (turn !== latest) return;
  if (!loaded) return sayNotLoaded();
  const [board, a, b] = loaded;
  say(...judgement(board, a, b));
  if (a.id === b.id) return;
  details.append(sideBySide(board, a, b));
  if (board.targets.length && !a.progress && !b.progress) details.append(combined(board, a, b));
  if (a.categories.length && b.categories.length) details.append(...byCategory(board, a, b));
  if (board.targets.length) {
    details.append(element("div", { class: "beside" }, onlyOne(board.targets, a, b), onlyOne(board.targets, b, a)));
  }
}

form.addEventListener("change", () => {
  show();
  setQuery(Object.fromEntries(new FormData(form)));
});
const unknown = Object.fromEntries(fill(form));
const asked = new URLSearchParams(location.search);
// An entry that is asked for alone meets its neighbour.
for (const [given, other] of [[form.a, form.b], [form.b, form.a]]) {
  if (asked.has(given.name) && !asked.has(other.name)) other.selectedIndex = given.selectedIndex ? given.selectedIndex - 1 : 1;
}
for (const name in unknown) form[name].selectedIndex = -1;
show().then(returnToPlace);
