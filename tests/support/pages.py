"""Build a site and read its pages without a browser."""

import re
from html import unescape


def text(site, address=""):
    html = (site / address / "index.html").read_text()
    html = re.sub(
        r"<(script|svg|span popover).*?</(script|svg|span)>|<button.*?</button>", "", html, flags=re.S
    )
    return " ".join(
        unescape(re.sub(r"<[^>]*>", "", re.sub(r"<(t[dh]|small|d[dt]|p|span)\b", r" <\1", html))).split()
    )


def built(bench, *options):
    bench.run("build", "--check-links", *options).ok()
    return bench.root / "site"
