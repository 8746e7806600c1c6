"""A bug gets the text of the issue that its fix closed."""

import json

import pytest

from support.bench import write
from support.history import FIXED, PAGING

ISSUES = [
    {
        "number": 7,
        "title": "A page is lost",
        "body": "<!-- Be kind. -->\r\nThree items,\r\n\x1b[31mtwo a page.\0",
    },
    {"number": 8, "title": "Another", "body": None},
    {"number": 9, "title": "Round up", "body": "The fix", "pull_request": {}},
]
TEXT = "A page is lost\n\nThree items,\ntwo a page."


def mined(history, content, message="Fix paging\n\nCloses #7", files=()):
    write(path := history.path.parent / "issues.json", content)
    history.commit("Add paging", {"shop/paging.py": PAGING})
    history.commit(message, {"shop/paging.py": FIXED} | dict(files))
    return history.mine("--issues", path)


@pytest.mark.parametrize(
    ("message", "files", "text"),
    [
        ("Fix paging (#9)\n\nUnlike #8, this fixes #7.", {}, TEXT),
        ("Fix paging\n\nFixes: https://example.com/shop/issues/7, #8", {}, f"{TEXT}\n\nAnother"),
        ("Fix paging, see #7", {}, TEXT),
        ("Fix paging (#9)", {"CHANGES.rst": "- Keep the last page. :issue:`7`\n"}, TEXT),
        ("Fix paging (#9)\n\nUnlike #8, this fixes other/shop#7.", {}, None),
    ],
)
def test_references(history, message, files, text):
    assert (
        f"{int(bool(text))} of the 1 new fixes" in mined(history, json.dumps(ISSUES), message, files).ok().out
    )
    assert [history.only_bug(track).get("issue") for track in ("scan", "review")] == [text, text]


@pytest.mark.parametrize(
    "content",
    [
        json.dumps(ISSUES, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
        "\n\n".join(map(json.dumps, ISSUES)),
        json.dumps(ISSUES[:1]) + json.dumps(ISSUES[1:]),
        json.dumps([{"iid": 7, "Title": ISSUES[0]["title"], "description": ISSUES[0]["body"]}]),
    ],
)
def test_forms_of_the_file(history, content):
    mined(history, content).ok()
    assert history.only_bug("scan")["issue"] == TEXT


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("[]", "holds no issue"),
        ('[{"number": 7, "title": "x"}]', "item 1 is no issue"),
        ("7\tx", "not valid JSON"),
    ],
)
def test_a_wrong_file_writes_nothing(history, content, said):
    assert said in mined(history, content).err and not history.root.exists()
