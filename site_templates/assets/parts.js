// The pieces that scripts build pages from. Text only ever becomes text nodes.

const root = document.querySelector(".brand").href;

/** The full address of a page, from its address within the site. */
export const address = (path) => new URL(path, root).href;

export function element(tag, attributes, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children.flat());
  return made;
}

/** Text whose backticks mark code, as nodes. `with_code` in needleboard/site/parts/inline_code.py reads spans alike. */
export function withCode(text) {
  const pieces = text.split(/(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/);
  return pieces.flatMap((piece, index) => [piece, [], element("code", {}, piece)][index % 3]);
}

// The same as `rounded` and `in_points` in needleboard/public/wording.py. A test holds them together.
const rounded = (share, places) => Math.floor(share * 10 ** places + 0.5000001);
const inPoints = (share, decimals = 0) => (rounded(share, decimals + 2) / 10 ** decimals).toFixed(decimals);

export const percent = (share) => `${inPoints(share, 1)}%`;
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function points(difference, decimals = 1) {
  const size = inPoints(Math.abs(difference), decimals);
  return Number(size) === 0 ? size : (difference > 0 ? "+" : "−") + size;
}

/** A table cell with a rate, its interval and a bar. */
export function scoreCell(rate) {
  if (!rate || Number.isNaN(rate[0])) return element("td", { class: "score unknown" }, "–");
  const [value, low, high] = rate;
  const interval = element("small", {}, `${inPoints(low)}–${inPoints(high)}`);
  const bar = element("span", { class: "bar", style: `--value:${value};--low:${low};--high:${high}` });
  const figure = element("span", {}, element("b", {}, percent(value)), interval);
  return element("td", { class: "score", "data-value": value }, element("div", {}, figure, bar));
}

const loaded = new Map();

export const NOT_LOADED = "The figures could not be loaded. Check your connection and try again.";

/** Fetch a JSON file once. A failure is shown in `status`, if given, and the next call tries again. */
export async function load(url, status) {
  if (!loaded.has(url)) {
    loaded.set(url, fetch(url).then((response) => (response.ok ? response.json() : Promise.reject(new Error(url)))));
  }
  try {
    return await loaded.get(url);
  } catch (error) {
    loaded.delete(url);
    status?.replaceChildren(NOT_LOADED);
    throw error;
  }
}

function offers(field, value) {
  if (!field) return false;
  if (field.options) return [...field.options].some((option) => option.value === value);
  return field.type !== "range" || (/^\d+$/.test(value) && Number(value) <= field.max);
}

/** Set a form from the page's address, and return the names and values that it does not offer. */
export function fill(form, alsoOurs = /^$/) {
  const unknown = [];
  for (const [name, value] of new URLSearchParams(location.search)) {
    const field = form.elements.namedItem(name);
    if (offers(field, value)) field.value = value;
    else if (field || alsoOurs.test(name)) unknown.push([name, value]);
  }
  return unknown;
}

export const quoted = (text) => `“${text.length > 80 ? `${text.slice(0, 80)}…` : text}”`;

/** Set a form from the page's address, and say above `shownIn` what had to be left out. */
export function restore(form, alsoOurs, shownIn = form) {
  const unknown = fill(form, alsoOurs);
  if (!unknown.length) return;
  const asked = unknown.slice(0, 5).map(([name, value]) => quoted(`${name}=${value}`));
  const text = `The address asks for ${asked.join(", ")}, which this page does not have. What follows leaves that out.`;
  const notice = element("p", { class: "notice", role: "alert" }, text);
  shownIn.before(notice);
  const dismiss = () => {
    notice.remove();
    setQuery(Object.fromEntries(unknown.map(([name]) => [name, null])));
  };
  // Before the form's own listeners, which write the new choice.
  for (const action of ["input", "reset"]) {
    form.addEventListener(action, () => notice.isConnected && dismiss(), { capture: true });
  }
}

/** Change parameters of the page's address. Null removes one. */
export function setQuery(changes) {
  const url = new URL(location);
  for (const [name, value] of Object.entries(changes)) {
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  history.replaceState(history.state, "", url);
}

/** Keep a form's choices in the page's address, so that it can be shared. */
export function remember(form) {
  const named = [...form.elements].filter((field) => field.name);
  setQuery(Object.fromEntries(named.map(({ name, value, defaultValue }) => [name, value === (defaultValue ?? "") ? null : value])));
}
