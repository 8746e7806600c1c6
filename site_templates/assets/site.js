// Every page: sorting, column names that stay in view, copy buttons, and links that open the run they point at.

import { address } from "./parts.js";
import { returnToPlace } from "./place.js";
import { sortAsAsked } from "./sorting.js";

// By then the page's own script is listening.
addEventListener("DOMContentLoaded", () => sortAsAsked().then(returnToPlace));

// On a phone the boards share one row, which scrolls.
const currentBoard = document.querySelector(".boards [aria-current]");
currentBoard?.parentElement.scrollTo(currentBoard.offsetLeft - currentBoard.offsetWidth, 0);

// A grid scrolls within its box, whose top can itself pass under the site's header.
for (const box of document.querySelectorAll(".scroll:has(> .grid, > .heat)")) {
  addEventListener("scroll", () => {
    const visibleFrom = Math.max(document.querySelector(".md-header").getBoundingClientRect().bottom, 0);
    box.style.setProperty("--covered", `${Math.max(visibleFrom - box.getBoundingClientRect().top - 1, 0)}px`);
  });
}

// A benchmark that states no address of its own is where it is being read.
for (const text of document.querySelectorAll(".unaddressed pre")) {
  text.textContent = text.textContent.replace(/(?<=\]\(|=")SITE\//g, () => address(""));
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
