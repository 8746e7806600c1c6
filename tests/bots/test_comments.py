"""The comments here are written for these tests, in the shapes that the bots use."""

import hashlib
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from needleboard.formats.problems import DataError
from needleboard.submit.readers.comment_text.notices import read_notice
from needleboard.submit.readers.output import Place, ToolOutput
from needleboard.submit.readers.review_comments import read_comments

BLOB = "https://github.com/acme/shop/blob/0a1b2c3d"
DIFF = f"https://github.com/acme/shop/pull/1/files#diff-{hashlib.sha256(b'shop/a.py').hexdigest()}"


def top(body, login="acme[bot]", **fields):
    return {"body": body, "user": {"login": login}, "issue_url": "https://example.org/i/1"} | fields


def review(body, **fields):
    return top(body, state="COMMENTED", **fields)


def on_line(body, line=7, **fields):
    return top(body, path="shop/a.py", line=line, **fields)


def read(*comments, **options):
    output = ToolOutput()
    read_comments([(Place(Path("comments.json")), comment) for comment in comments], output, **options)
    return output


def places(*comments, **options):
    output = read(*comments, **options)
    assert output.status == "ok", output.skipped
    return [(finding.file, finding.line, finding.end_line) for finding in output.findings]


def details(title, content):
    return f"<details>\n<summary>{title}</summary>\n\n{content}\n\n</details>\n\n"


def in_quote(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def test_a_line_comment_keeps_its_finding_and_loses_its_boilerplate():
    body = (
        "_Potential issue_\n\n"
        + details("🧩 Analysis chain", "````shell\n" + "rg '</details>' -n\n```\n" * 400 + "````")
        + "**`List<Page>` loses its last page** when `a <b> c &amp;&amp; d`, as Map<String> does.\n\n"
        + details("🐛 Proposed fix", "```diff\n-a\n+b\n```")
        + details("📝 Committable suggestion", "> Check it first.\n\n```suggestion\n    pages += 1\n```")
        + details("Why this was flagged", "The total is floored.")
        + details("🤖 Prompt for AI Agents", "```\nFix it.\n```")
        + '<a href="https://example.org/fix"><img alt="Fix" src="fix.svg"></a>\n\n'
        + "<sub>Was this useful?</sub>\n<!-- fingerprint -->"
    )
    for saved in (body, body.replace("\n", "\r\n")):
        (finding,) = read(on_line(saved)).findings
        assert finding.description == (
            "_Potential issue_\n\n"
            "**`List<Page>` loses its last page** when `a <b> c &amp;&amp; d`, as Map<String> does.\n\n"
            "Why this was flagged\n\nThe total is floored."
        )
        assert finding.suggested_fix == "    pages += 1"


def test_a_block_that_never_closes_hides_nothing():
    (finding,) = read(on_line("<details><summary>Analysis chain</summary>\nLooked.\n\nOff by one.")).findings
    assert finding.description.endswith("Off by one.")


def test_findings_outside_the_diff():
    first = "`10-12`: _Major_\n\n**Off by one.**\n\n1. Count\n2. Divide\n\n" + details("Fix", "```py\nx\n```")
    files = details("shop/a.py (2)", f"{first}---\n\n`30`: **Never closed.**") + details(
        "Makefile (1)", "4-5: **Wrong target.**"
    )
    body = (
        "**Actionable comments posted: 1**\n\n"
        + in_quote("[!CAUTION]\nSome comments are outside the diff.\n\n" + details("Outside (3)", files))
        + details(
            "📜 Review details", details("🔇 Additional comments (1)", details("b.py (1)", "`1`: LGTM!"))
        )
    )
    assert places(on_line("Unused"), review(body)) == [
        ("shop/a.py", 7, None),
        ("shop/a.py", 10, 12),
        ("shop/a.py", 30, None),
        ("Makefile", 4, 5),
    ]
    assert read(review(body)).findings[0].suggested_fix == "x"


def test_suppressed_findings_on_one_line_stay_apart():
    code = "```\nreturn total // size if total and size else first or last or nothing\n```"
    hidden = f"**shop/a.py:7**\n* Floors.\n{code}\n**shop/a.py:7**\n* Divides by zero.\n1. Pass 0\n{code}"
    body = (
        "## Pull request overview\n\nThis PR adds paging.\n\n**Changes:**\n- Edits `shop/a.py:7`\n\n"
        "### Reviewed changes\n\nCopilot reviewed 1 out of 1 changed files and generated no new comments.\n\n"
        "| File | Description |\n| - | - |\n| shop/a.py | Adds paging |\n\n"
        + details("Comments suppressed due to low confidence (2)", hidden)
    )
    assert places(review(body)) == [("shop/a.py", 7, None)] * 2


def test_findings_inside_blocks_are_kept_once():
    def entry(number, title, words, lines):
        parts = (
            details("Description", f"<pre>\n{words}\n</pre>")
            + details("Code", f"<code>[shop/a.py[R{lines}]]({DIFF}R{lines})</code>\n\n```diff\n+x\n```")
            + details("Agent prompt", "```\nFix it.\n```")
        )
        return details(f"  {number}.  {title} <code>🐞 Bug</code>", in_quote(parts))

    floored = "<b><i>pages</i></b> is floored if total &lt; size."
    summary = (
        "<h3>Code Review by Qodo</h3>\n\n<code>🐞 Bugs (2)</code>  <code>📘 Rule violations (0)</code>\n\n"
        + entry(1, "Lost page", floored, "6-7")
        + entry(2, "Leak", "The file stays open.", "20-22")
        + details("Did you know?", "Findings can be sorted.")
    )
    inline = on_line(f"1\\. Lost page <code>🐞 Bug</code>\n\n<pre>\n{floored}\n</pre>")
    assert places(top(summary)) == [("shop/a.py", 6, 7), ("shop/a.py", 20, 22)]
    assert places(top(summary), inline) == [("shop/a.py", 7, None), ("shop/a.py", 20, 22)]
    words = read(top(summary)).findings[0].description
    assert "pages is floored if total < size." in words and "Fix it" not in words and "http" not in words


def test_a_link_into_the_change_names_its_file_by_digest():
    body = (
        "## PR Reviewer Guide 🔍\n\nHere are some key observations:\n\n<table>\n"
        "<tr><td>⏱️&nbsp;<strong>Estimated effort to review</strong>: 3</td></tr>\n"
        "<tr><td>🔒&nbsp;<strong>No security concerns identified</strong></td></tr>\n"
        "<tr><td>⚡&nbsp;<strong>Recommended focus areas for review</strong><br><br>\n\n"
        f"<details><summary><a href='{DIFF}R5-R9'><strong>Possible Issue</strong></a>\n\nA page is lost.\n"
        "</summary>\n\n```py\nx\n```\n\n</details>\n\n</td></tr>\n</table>"
    )
    assert places(top(body), paths=["shop/b.py", "shop/a.py"]) == [("shop/a.py", 5, 9)]
    assert places(top(body)) == [(None, None, None)]


@pytest.mark.parametrize(
    "body",
    [
        f"### Code review\n\nFound 2 issues:\n\n1. Lost page\n\n{BLOB}/shop/a.py#L7-L9\n\n"
        f"2. Leak\n\n{BLOB}/shop/b.py#L3\n\n🤖 Generated with [Claude Code](https://example.org)",
        "**Claude finished @ada's task in 1m**\n\n---\n- [x] Read the diff\n\n## Summary\n\nAdds paging.\n\n"
        "## Strengths\n\n- Tidy `shop/c.py:1`\n\n## Issues\n\n"
        "#### 1. Lost page\n\n**Where:** `shop/a.py:7-9`\n\n"
        "- It floors\n- It loses\n\n#### 2. Leak (`shop/b.py`, line 3)\n\n**Fix:**\n\nClose it.",
        "**Correctness**\n\n- Lost page in shop/a.py:7-9\n  - it floors\n- `shop/b.py:3`: leak",
        f"### 💡 Review\n\n{BLOB}/shop/a.py#L7-L9\n**Lost page**\n\nFloors.\n\n{BLOB}/shop/b.py#L3\n**Leak**",
        "<h3>Greptile Summary</h3>\n\nThis PR pages.\n\n<h3>Confidence Score: 3/5</h3>\n\n- Mostly safe\n\n"
        + details("<h3>Comments Outside Diff (2)</h3>", "1. `shop/a.py`, line 7-9\n   Lost page\n\n"
        "2. `shop/b.py`, line 3\n   Leak\n   " + details("Prompt To Fix With AI", "Do.")),
        "| Where | Bug |\n|---|---|\n| `shop/a.py:7-9` | Lost page |\n| `shop/b.py:3` | Leak |",
        "| Severity | File | Lines | Issue |\n|-|-|-|-|\n| High | `shop/a.py` | 7-9 | Lost page |\n"
        "| Low | shop/b.py | 3 | Leak |",
        "- [x] Read it\n- [ ] Post it\n\n## To do\n\n"
        "- [ ] `shop/a.py:7-9` lost page\n- [ ] `shop/b.py:3` leak",
        "I found two bugs.\n\nAt `shop/a.py:7-9` is a lost page.\n\nIt floors.\n\n"
        "At `shop/b.py:3` is a leak.",
        "### 1. Lost page\n\n**File:** `shop/a.py`\n**Lines:** 7-9\n\n"
        "### 2. Leak\n\nFile: shop/b.py\nLine: 3",
        "### Lost page\n\n- **File:** shop/a.py\n- **Lines:** 7-9\n\n"
        "### Leak\n\n- **File**: shop/b.py\n- Line: 3",
        "### Bugs\n\n1. `shop/a.py:7-9` lost page\n\n### Security\n\nI have no concerns here.\n\n"
        "### Performance\n\n`shop/b.py:3` has a leak.\n\n### Tests\n\n- Thorough\n\n### Nits\n\nNone.",
    ],
)  # fmt: skip
def test_one_comment_with_all_findings(body):
    assert places(top(body)) == [("shop/a.py", 7, 9), ("shop/b.py", 3, None)]
    first, second = (finding.description.lower() for finding in read(top(body)).findings)
    assert ("lost page" in first, "leak" in first, "leak" in second) == (True, False, True)


@pytest.mark.parametrize(
    "body",
    [
        "The rate limit is never enforced, so a client can exceed its quota.",
        "The handler encountered an error and could not complete the upload, yet it returns 200.",
        "### Lost page\n\nThe count is floored. Either:\n\n- round up\n- add one",
        "The cache is never cleared. To fix it:\n\n- clear it on save\n- add a test",
        "It calls https://example.com:8080 without a timeout.",
    ],
)
def test_prose_with_no_sign_of_a_review_is_not_guessed_at(body):
    output = read(top(body))
    assert not output.findings and body.split("\n")[-1] in output.prose
    assert "--extract-with" in output.unread[0].problem.remedy
    assert places(review(body), on_line("Unused")) == [("shop/a.py", 7, None), (None, None, None)]


@pytest.mark.parametrize(
    "body",
    [
        "No issues found in the tests, but the last page is dropped.",
        "No issues found in the tests. The last page is dropped.",
        "`pages()` drops the last page.",
        "LGTM.\n\nOne nit: the last page is dropped.",
        "LGTM overall. `pages()` drops the last page.",
        "`pages()` drops the last page when there are no comments.",
        "Found 1 issue:\n\n1. Posts with no comments lose their last page.",
        "Found one issue:\n\nRate limit exceeded replies lose the last page.",
        "## Bugs\n\n- [ ] The review screen drops the last page",
        "### Bug 1: the last page\n\nIt is dropped.",
        "### Security\n\nNo issues found.\n\n### Bugs\n\nThe last page is dropped.",
        "### Security\n\nNo issues found.\n\n### Performance\n\nThe last page takes quadratic time.",
        "Found 1 issue.\n\n### Test coverage\n\nGood, though the last page has none.\n\n### Style\n\nClean.",
    ],
)
def test_a_finding_needs_no_place_in_what_is_clearly_a_review(body):
    assert places(top(body)) == [(None, None, None)]
    assert "last page" in read(top(body)).findings[0].description


def test_a_line_that_is_named_apart_from_its_changed_file():
    assert places(top("In `a.py`, the loop on line 4 floors."), paths=["shop/a.py"]) == [("a.py", 4, None)]


def test_rows_on_one_line_stay_apart_and_do_not_repeat_a_line_comment():
    body = "| File | Line | Issue |\n|-|-|-|\n| shop/a.py | 7 | Floors |\n| shop/a.py | 7 | Divides by zero |"
    assert len(places(top(body))) == 2 and len(places(top(body), on_line("Floors"))) == 1


@pytest.mark.parametrize("file", ["bin/run", "Gemfile"])
def test_a_file_without_an_ending(file):
    assert places(top(f"`{file}:4`: floors\n`{file}:9`: leaks")) == [(file, 4, None), (file, 9, None)]


def test_one_finding_may_cite_two_places():
    body = "In `a.py:1` the count is floored.\n\nThis makes `b.py:2` lose a page."
    assert places(top(body)) == [("a.py", 1, None)]


def test_a_summary_alone_is_no_clean_review():
    summary = top(
        "<h3>PR Summary by Acme</h3>\n\nPages.\n\n<h3>File Changes</h3>\n\n"
        + details("1. shop/a.py <code>+5/-1</code>", f"Adds a helper. <a href='{DIFF}R1-R5'>shop/a.py</a>")
    )
    assert read(summary, paths=["shop/a.py"]).status == "error"
    assert places(summary, silence_is_clean=True) == places(summary, top("No issues found.")) == []
    assert places(top("## Summary\n\n- `a.py:1` floors")) == [("a.py", 1, None)]


@pytest.mark.parametrize(
    "body",
    [
        "I looked through this change and found no issues.",
        "### Code review\n\nNo issues found. Checked for bugs and style.",
        "Review: Didn't find any major issues. :tada:\n\n**Reviewed commit:** `0a1b2c3`",
        "No actionable comments were generated in the recent review. 🎉\n\n"
        "<!-- walkthrough_start -->\n## Effort\n\n- Handles `rate limit exceeded`\n<!-- walkthrough_end -->",
        "## Pull request overview\n\nAdds paging.\n\nCopilot reviewed 2 files and generated no comments.",
        "<h3>Code Review by Qodo</h3>\n<code>🐞 Bugs (0)</code>\n"
        "<h3>Great, no issues found!</h3>\nAll is well.",
        "LGTM",
        "**Nothing blocking.** I found no bugs in this version.",
        "I found no issues in the paging logic.",
        "No issues found. `pages()` is correct.",
        details("Confidence Score: 5/5", "Safe.") + details("Sandbox Logs", "- Ran `make`\n- Ran the tests"),
        "<code>Bugs (0)</code>\n\n" + details("Context", "Rules used: `12`"),
        "## Overview\n\nBetter errors.\n\n- Rate limit exceeded replies are 429\n\nIt generated no comments.",
        "## Overview\n\nSomething went wrong is now a page.\n\n## Result\n\nAcme generated no comments.",
        'No issues found. The text "you have reached your limit" is shown in time.',
        "LGTM, a small fix.\n\n"
        + details("Reasoning", "### Risks\nNone.\n\n### Scrutiny\nLow: it changes `pages` only."),
    ],
)
def test_clean_reviews(body):
    assert places(top("@acme review", "ada"), top(body)) == []


FAILURES = [
    "Review limit reached. Try again in 40 minutes.",
    "> [!WARNING]\n> ## Rate limit exceeded\n>\n> Please wait **3 minutes and 5 seconds**.\n\n- Push later",
    "You’re currently rate limited.",
    "## Review failed\n\nThe pull request is closed.",
    "Copilot encountered an error and was unable to review this pull request.",
    "Copilot wasn't able to review any files in this pull request.",
    "**Claude encountered an error after 5s**",
    "You have reached your usage limits for code reviews.",
    "Currently processing new changes in this PR.",
    details("✅ Actions performed", "Review triggered."),
    "Acme has reviewed your changes and found 2 potential issues.",
    "## Summary\n\nReview failed: the model timed out. No issues found.",
    "Skipping Acme: it is turned off here.",
    "Acme has hit the 20-review limit of a trial.",
    # No phrase is known for these.
    "## Acme Review\n\nReviews are on request here. Write `@acme review` to get one.",
    "### Acme is resting.\n\n**On a team?**\nAsk for a seat.\n\n**Self-hosted?**\nSee your dashboard.",
    "Add an `acme.json` to this repository first.",
    "<h3>Code Review by Acme</h3>\n\nSorry, our queue is full.",
    "Internal error: `Timeout`",
    "Could not clone the code.\n\n```\nfatal: gone\n```",
    "Review failed\n\nThrown at worker.js:12",
    "**Acme finished @ada's task**\n\nI was unable to fetch the diff with `gh`.",
    "<h3>Code Review by Acme</h3>\n\n<code>🐞 Bugs (3)</code>",
]


@pytest.mark.parametrize("body", FAILURES)
def test_a_review_that_did_not_happen_is_a_failure(body):
    output = read(top("This PR adds paging."), review(body))
    assert (output.status, output.findings) == ("error", [])


@pytest.mark.parametrize("body", FAILURES)
def test_a_review_that_came_after_all_is_kept(body):
    for notice in (top(body), review(body)):
        assert places(notice, on_line("Off by one")) == [("shop/a.py", 7, None)]


@pytest.mark.parametrize(
    ("body", "seconds"), [(FAILURES[0], 2400), (FAILURES[1], 185), ("Review timed out after 30 minutes.", 0)]
)
def test_the_pause_that_a_bot_asks_for(body, seconds):
    assert read_notice(body, body).delay == seconds


def test_a_call_without_an_answer_is_a_failure():
    assert read(top("bugbot run", "ada")).status == "error"
    assert read(top("bugbot run", "ada"), silence_is_clean=True).status == "ok"


def test_a_bot_is_all_of_its_logins(tmp_path):
    comments = (
        on_line("A", login="Copilot"),
        review("b.py:3: B", login="copilot-pull-request-reviewer[bot]"),
    )
    assert len(read(*comments).authors) == 1
    own = tmp_path / "acme.yaml"
    own.write_text("tool: Acme\nlogins: [one, two]\nfailures: [Out of Coins]\n")
    others = (on_line("C", login="one[bot]"), on_line("D", login="two"))
    for author, said in (("copilot", "AB"), ("one,TWO", "CD"), (str(own), "CD")):
        assert "".join(f.description[-1] for f in read(*comments, *others, author=author).findings) == said
    assert read(top("We are out of coins.", "one"), author=str(own)).status == "error"


def test_a_comment_saved_twice_is_read_once():
    assert len(places(*[on_line("A", node_id="PRRC_1")] * 2)) == 1


def test_an_overlong_comment_is_refused():
    with pytest.raises(DataError, match="longer than"):
        read(top("x" * 300_000))


PIECES = [
    "<details>",
    "</details>",
    "<summary>",
    "</summary>",
    "```",
    "\n",
    "\n\n",
    "> ",
    "<!--",
    "-->",
    "`",
    "\0",
]
PIECES += [
    "# ",
    "**",
    "1. ",
    "- ",
    "a.py:3",
    "a.py (1)",
    "`3`: ",
    "|-|-|",
    "| ",
    "bug",
    "Summary",
    "\ud800",
    "0",
]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_is_read(body):
    for finding in read(top(body), on_line(body)).findings:
        assert finding.description.strip()


@pytest.mark.parametrize(
    ("name", "status"), [("made-gh-noissues.txt", "ok"), ("made-gh-ratelimit.txt", "error")]
)
def test_the_shared_samples(shared_data, name, status):
    output = read(*json.loads((shared_data / "tool-output" / name).read_text()))
    assert (output.status, output.findings) == (status, [])


@pytest.mark.parametrize(
    "words",
    ["Found f\u0131ve issues.", "Review failed. Wait 5 m\u0131nutes.", f"&#{'9' * 5000};"],
    ids=["count", "delay", "entity"],
)
def test_what_only_looks_like_a_number_is_text(words):
    assert ("shop/a.py", 7, None) in places(review(words), on_line("Skips a row"))
