"""The dispute link and the badge, against the rules that GitHub documents.

Forms: "Syntax for GitHub's form schema", "Common validation errors when creating issue forms" and
"Creating an issue from a URL query". Images: "About anonymized URLs", "Working with non-code files", and the
source of Camo, the proxy that serves a README's images.
"""

import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import pytest
import yaml

from support.bench import needleboard

# By type of element, the attributes that it must have, and those that it may.
ATTRIBUTES = {
    "markdown": ({"value"}, set()),
    "input": ({"label"}, {"description", "placeholder", "value"}),
    "textarea": ({"label"}, {"description", "placeholder", "value", "render"}),
    "dropdown": ({"label", "options"}, {"description", "multiple"}),
}
CAMO_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
CAMO_BYTES = 5_242_880


@pytest.fixture(scope="module")
def forms(tmp_path_factory):
    """The issue forms of a new benchmark, by file name."""
    needleboard("init", root := tmp_path_factory.mktemp("forms") / "new").ok()
    return {path.name: yaml.safe_load(path.read_text()) for path in root.glob(".github/ISSUE_TEMPLATE/*")}


def is_text(value):
    return isinstance(value, str) and bool(value.strip())


def test_the_dispute_form_is_valid(forms):
    form = forms["dispute.yml"]
    assert {"name", "description", "body"} <= form.keys() <= {"name", "description", "body", "title"}
    assert all(is_text(form[key]) for key in form.keys() - {"body"})
    for element in form["body"]:
        required, optional = ATTRIBUTES[element["type"]]
        assert element.keys() <= {"type", "id", "attributes", "validations"}
        assert required <= element["attributes"].keys() <= required | optional
        assert all(is_text(element["attributes"][key]) for key in required - {"options"})
        options = element["attributes"].get("options", ["any"])
        assert options and all(map(is_text, options)) and len(set(options)) == len(options)
        assert "none" not in map(str.lower, options)
    fields = [element for element in form["body"] if element["type"] != "markdown"]
    ids, labels = [field["id"] for field in fields], [field["attributes"]["label"] for field in fields]
    assert fields and len(set(ids)) == len(set(labels)) == len(fields)
    assert all(re.fullmatch(r"[A-Za-z0-9_-]+", name) for name in ids)
    assert not [label for label in labels if "password" in label.lower()]


def test_the_dispute_link_fills_that_form_and_needs_no_permission(forms, site):
    [href] = re.findall(r'href="([^"]*)">Dispute', (site / "cases/c12/index.html").read_text())
    link = urlsplit(unescape(href))
    query = dict(parse_qsl(link.query, strict_parsing=True))
    assert re.fullmatch(r"/[^/]+/[^/]+/issues/new", link.path)
    body = forms[query.pop("template")]["body"]
    # Only text fields can be filled. `labels`, `assignees` and the like give an outsider a 404 page.
    fillable = {element["id"] for element in body if element["type"] in ("input", "textarea")}
    assert query.keys() - fillable == {"title"} and query["case"] == "c12"


@pytest.mark.parametrize(("fixture", "entry"), [("site", "beta"), ("hostile_site", "one")])
def test_a_badge_is_a_still_image_that_needs_nothing_that_camo_forbids(request, read, fixture, entry):
    folder, address = request.getfixturevalue(fixture), f"badges/{entry}.svg"
    content = (folder / address).read_bytes()
    tags = {element.tag for element in ElementTree.fromstring(content).iter()}
    assert tags <= {
        f"{{http://www.w3.org/2000/svg}}{tag}" for tag in ("svg", "title", "rect", "path", "g", "text")
    }
    assert len(content) < CAMO_BYTES

    page = read(folder).open(f"entries/{entry}/")
    assert page.locator("img.badge").evaluate("image => image.decode().then(() => image.naturalHeight)") == 22
    headers = {"Content-Type": "image/svg+xml", "Content-Security-Policy": CAMO_POLICY}
    page.route(f"**/{address}", lambda route: route.fulfill(body=content, headers=headers))
    # The reader fails the test if the browser reports that the policy blocked anything.
    page.goto(page.url.replace(f"entries/{entry}/", address))
    assert page.locator("text").first.bounding_box()["width"] > 0
