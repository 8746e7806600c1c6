// Your bug mix: reorders the board under the reader's weights. Who is clearly best was decided by the build.

import { element, load, percent, points, remember, restore } from "./parts.js";
import { returnToPlace } from "./place.js";

const panel = document.getElementById("_mix");
const form = panel.querySelector("form");
const verdict = panel.querySelector("[data-part=verdict]");
const sliders = [...form.querySelectorAll("[type=range]")];
const tested = [...panel.querySelector("template").content.children];
const body = panel.querySelector("tbody");
const rows = [...body.rows];
restore(form, /^(language$|category\.|severity\.)/, panel);
// On a narrow screen the weights would push the result out of sight.
if (matchMedia("(max-width: 59.99em)").matches) form.closest("details").open = false;
const groups = await load(panel.dataset.src, verdict);

const language = () => form.elements.language?.value;
const weightOf = (dimension, label) => Number(form.elements[`${dimension}.${label}`]?.value ?? 1);
const total = (weights, count) => groups.reduce((sum, group, index) => sum + weights[index] * count(group), 0);

function groupWeight({ labels }) {
  if (language() && labels.language !== language()) return 0;
  return weightOf("category", labels.category) * weightOf("severity", labels.severity);
}

/** Rounded, so that a tie stays one. NaN if nothing has any weight. */
function share(weights, entry) {
  return Number((total(weights, ({ hits }) => hits[entry]) / total(weights, ({ size }) => size)).toFixed(6));
}

/** The weights in words, such as "Your mix has 22 bugs: only go, security ×5." */
function description(weights) {
  const changed = sliders.filter(({ value }) => value !== "1").map(({ name, value }) => `${name.replace(/^\w+\./, "")} ×${value}`);
  const size = total(weights.map(Boolean), ({ size }) => size);
  const choices = [...(language() ? [`only ${language()}`] : []), ...changed].join(", ");
  return `Your mix has ${size.toLocaleString("en")} ${size === 1 ? panel.dataset.one : panel.dataset.many}: ${choices}.`;
}

/** The heading, and what stands under it. */
function summary(weights, scored) {
  const most = Math.max(...weights);
  if (!most) return ["No bug is in this mix", "Turn up a weight, or choose another language."];
  if (weights.every((weight) => weight === most)) return ["Every bug counts alike so far", "Set your weights to see who moves."];
  const isWholeMix = ({ dataset: { dimension, label } }) =>
    groups.every(({ labels }, index) => weights[index] === (labels[dimension] === label ? most : 0));
  const kind = tested.find(isWholeMix);
  if (kind) return [kind.lastChild.cloneNode(true), description(weights)];

  const ranked = scored.filter(({ unranked }) => !unranked);
  const top = ranked.filter(({ value }) => value && value === ranked[0].value);
  if (!top.length) return ["No ranked tool succeeds on this mix", description(weights)];
  const who = top.length > 1 ? `${top.length} tools score` : `${top[0].row.querySelector("a").textContent} scores`;
  const among = scored.some(({ value }) => value > top[0].value) ? "Of the ranked tools, " : "";
  const isStressed = ({ dataset: { dimension, label } }) =>
    dimension === "language" ? label === language() : weightOf(dimension, label) > 1;
  return [
    `${among}${who} highest on your mix`,
    `${description(weights)} The lead may be chance: only single kinds are tested.`,
    ...tested.filter(isStressed).map((line) => line.cloneNode(true)),
  ];
}

function show() {
  const weights = groups.map(groupWeight);
  const scored = rows.map((row, entry) => ({
    row,
    unranked: row.matches(".unranked"),
    value: share(weights, entry),
    before: share(groups.map(() => 1), entry),
  }));
  scored.sort((a, b) => a.unranked - b.unranked || b.value - a.value || 0);
  for (const { row, unranked, value, before } of scored) {
    const known = !Number.isNaN(value);
    row.querySelector(".rank").textContent = known && !unranked ? 1 + scored.findIndex((other) => other.value === value) : "–";
    row.querySelector(".score b").textContent = known ? percent(value) : "–";
    row.querySelector(".bar").style.setProperty("--value", value || 0);
    row.querySelector(".number").textContent = known ? points(value - before) : "–";
  }
  body.replaceChildren(...scored.map(({ row }) => row));
  const [title, text, ...kinds] = summary(weights, scored);
  verdict.replaceChildren(element("div", {}, element("h3", {}, title), element("p", {}, text), kinds));
  for (const slider of sliders) slider.nextElementSibling.textContent = `×${slider.value}`;
}

function change() {
  show();
  remember(form);
}

form.addEventListener("input", change);
// The fields take their first values after this event.
form.addEventListener("reset", () => setTimeout(change));
show();
returnToPlace();
