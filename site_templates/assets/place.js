// What Back restores where the browser builds the page anew: open folds, lengthened lists and scrolling.

/** A browser that blocks cookies refuses this too. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

const [arrival] = performance.getEntriesByType("navigation");
const returning = ["back_forward", "reload"].includes(arrival?.type);
const state = (returning && JSON.parse(storage()?.getItem(location.href) ?? null)) || {};
const all = (selector) => [...document.querySelectorAll(selector)];
let place = state.place;

export const kept = (name) => state[name];

export function keep(name, value) {
  state[name] = value;
}

/** Call it once the page has its full length. It does nothing after the reader has taken over. */
export function returnToPlace() {
  if (!place) return;
  all(".page details").forEach((fold, index) => (fold.open = place.folds[index] ?? fold.open));
  all(".scroll").forEach((box, index) => box.scrollTo(...(place.boxes[index] ?? [0, 0])));
  scrollTo({ top: place.top, behavior: "instant" });
}

for (const action of ["wheel", "pointerdown", "keydown", "change"]) {
  addEventListener(action, () => (place = null), { passive: true });
}

addEventListener("pagehide", () => {
  keep("place", {
    top: scrollY,
    folds: all(".page details").map((fold) => fold.open),
    boxes: all(".scroll").map((box) => [box.scrollLeft, box.scrollTop]),
  });
  storage()?.setItem(location.href, JSON.stringify(state));
});
