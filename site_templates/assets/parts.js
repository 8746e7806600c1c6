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

/** Text whose backticks mark code, as nodes. `with_code` in needleboard/site/filters.py reads spans alike. */
export function withCode(text) {
  const pieces = text.split(/(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/);
  return pieces.flatMap((piece, index) => [piece, [], element("code", {}, piece)][index % 3]);
}

// The same as `rounded` and `in_points` in needleboard/public/wording.py. A test holds them together.
const rounded = (share, places) => Math.floor(share * 10 ** places + 0.5000001);
const inPoints = (share, decimals = 0) => (rounded(share, decimals + 2) / 10 ** decimals).toFixed(decimals);

export const percent = (share) => `${inPoints(share, 1)}%`;
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export function points(difference) {
  const size = inPoints(Math.abs(difference), 1);
  return size === "0.0" ? size : (difference > 0 ? "+" : "−") + size;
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

/** Fetch a JSON file once. A failure is shown in `status`, and the next call tries again. */
export async function load(url, status) {
  if (!loaded.has(url)) loaded.set(url, fetch(url).then((response) => response.json()));
  try {
    return await loaded.get(url);
  } catch (error) {
    loaded.delete(url);
    status.replaceChildren("The figures could not be loaded. Check your connection and reload the page.");
    throw error;
  }
}

/** Set a form from the page's address. Values that a field does not offer are ignored. */
export function restore(form) {
  const saved = new URLSearchParams(location.search);
  for (const field of form.elements) {
    const value = saved.get(field.name);
    if (value === null || (field.type === "range" && !/^\d+$/.test(value))) continue;
    if (!field.options || [...field.options].some((option) => option.value === value)) field.value = value;
  }
}

/** Keep a form's choices in the page's address, so that it can be shared. */
export function remember(form) {
  const changed = [...form.elements].filter((field) => field.name && field.value !== (field.defaultValue ?? ""));
  const query = new URLSearchParams(changed.map((field) => [field.name, field.value])).toString();
  history.replaceState(null, "", query ? `?${query}` : location.pathname);
}
