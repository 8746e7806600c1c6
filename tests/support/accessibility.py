"""Check a page with axe."""

from axe_playwright_python.base import AXE_SCRIPT

# Axe spends a third of its time parsing the same few colours, so here it remembers them.
_RUN = """async () => {
  const { Color } = axe.commons.color, parse = Color.prototype.parseString, known = new Map();
  Color.prototype.parseString = function (text) {
    if (!known.has(text)) known.set(text, parse.call(new Color(), text));
    const { r, g, b, alpha } = known.get(text);
    return Object.assign(this, { r, g, b, alpha });
  };
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes: [first] }) => [location.href, id, first.html, first.failureSummary]);
}"""


def serious_faults(page):
    page.evaluate(f"{AXE_SCRIPT};null")
    return page.evaluate(_RUN)
