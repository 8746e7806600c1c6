"""The comments here are written for these tests, in the shapes that the bots use."""

import hashlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from needleboard.formats.problems import DataError
from needleboard.submit.readers.bots import find_bot
from needleboard.submit.readers.output import Place, ToolOutput
from needleboard.submit.readers.review_comments import read_comments, read_notice

BLOB = "https://github.com/acme/shop/blob/0a1b2c3d"
DIFF = f"https://github.com/acme/shop/pull/1/files#diff-{hashlib.sha256(b'shop/a.py').hexdigest()}"


def top(body, login="coderabbitai[bot]", **fields):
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


def test_a_line_comment_keeps_its_finding_and_loses_its_boilerplate():
    body = (
        "_Potential issue_ | _🟠 Major_\n\n"
        + details("🧩 Analysis chain", "````shell\n" + "rg '</details>' -n\n```\n" * 400 + "````")
        + "**`List<Page>` loses its last page** when `a <b> c &amp;&amp; d`, as Map<String> does.\n\n"
        + details(
            "📝 Committable suggestion",
            "> ‼️ **IMPORTANT**\n> Carefully review the code before committing.\n\n"
            "```suggestion\n    pages += 1\n```",
        )
        + details("Why this was flagged", "The total is floored.")
        + details("🤖 Prompt for AI Agents", "```\nFix it.\n```")
        + '<a href="https://example.org/fix"><img alt="Fix" src="fix.svg"></a>\n\n'
        + "✅ Addressed in commit 0a1b2c3\n<!-- fingerprint -->"
    )
    for saved in (body, body.replace("\n", "\r\n")):
        (finding,) = read(on_line(saved)).findings
        assert finding.description == (
            "_Potential issue_ | _🟠 Major_\n\n"
            "**`List<Page>` loses its last page** when `a <b> c &amp;&amp; d`, as Map<String> does.\n\n"
            "Why this was flagged\n\nThe total is floored."
        )
        assert (finding.suggested_fix, finding.severity) == ("    pages += 1", "Major")


def test_a_block_that_never_closes_hides_nothing():
    (finding,) = read(on_line("<details><summary>Analysis chain</summary>\nLooked.\n\nOff by one.")).findings
    assert finding.description.endswith("Off by one.")


def test_only_its_own_bot_s_boilerplate_is_left_out():
    body = "Off by one.\n\n" + details("Tools", "The `tools` list is unsorted.")
    assert "unsorted" in read(on_line(body, login="acme[bot]")).findings[0].description


def test_other_text_is_prose_with_the_places_that_its_links_lead_to():
    body = (
        f"<h3>Found 2</h3><a href='{DIFF}R5-R9'><b>Lost page</b></a>\n{BLOB}/shop/old%20b.py#L3\n"
        f"[Leak]({BLOB}/c.py#L1-L2), [c.py:4]({BLOB}/c.py#L4) and [more](https://example.org)\n"
        "<!-- walkthrough_start -->It adds paging.<!-- walkthrough_end -->"
    )
    output = read(top(body), on_line("Floors"))
    assert (len(output.findings), output.status, output.finished) == (1, "ok", True)
    assert output.prose == (
        "### Found 2\n\nLost page (shop/a.py:5-9)\nshop/old b.py:3\nLeak (c.py:1-2), c.py:4 and more"
    )


@pytest.mark.parametrize("body", ["No issues found.", "Review limit reached.", "`a.py:3` floors."])
def test_no_words_decide_but_a_bot_s_markers(body):
    output = read(top(body, "acme[bot]"))
    assert (output.is_unread, output.findings, output.finished) == (True, [], False)


def test_a_score_does_not_make_a_review_clean():
    output = read(top("<h3>Confidence Score: 2/5</h3>\n\nNot safe to merge.", "greptile-apps[bot]"))
    assert output.is_unread and output.prose.endswith("Not safe to merge.")


LIMIT = "<!-- This is an auto-generated comment: rate limited by coderabbit.ai -->\n"
FAILURES = [
    LIMIT + "> Please wait **3 minutes and 5 seconds** before asking again.",
    "You are rate limited by coderabbit.ai. Reviews available in 40 minutes.",
    "<!-- This is an auto-generated comment: failure by coderabbit.ai -->\nIt gave up after 30 minutes.",
    "Currently processing new changes in this PR.",
    details("✅ Actions performed", "Review triggered."),
]


@pytest.mark.parametrize("body", FAILURES)
def test_a_notice_is_a_failure_unless_the_review_came_after_all(body):
    assert read(top(body)).status == "error"
    output = read(top(body), on_line("Off by one"))
    assert (output.status, len(output.findings), output.unread) == ("ok", 1, [])


@pytest.mark.parametrize(("body", "seconds"), list(zip(FAILURES, (185, 2400, 0), strict=False)))
def test_the_pause_that_a_bot_asks_for(body, seconds):
    assert read_notice(body, find_bot("coderabbit")).delay == seconds


def test_a_limited_review_is_not_the_product_s():
    body = "## Pull request overview\n\n> Copilot was unable to run its full agentic suite in this review."
    output = read(review(body, login="Copilot"), on_line("Floors", login="Copilot"))
    assert output.status == "error" and "full agentic" in output.failure


def test_a_call_without_an_answer_is_a_failure():
    assert read(top("bugbot run", "ada")).status == "error"
    assert read(top("bugbot run", "ada"), silence_is_clean=True).status == "ok"


def test_a_wrong_pattern_is_refused_at_its_line(tmp_path):
    (own := tmp_path / "acme.yaml").write_text("tool: Acme\nlogins: [one]\nboilerplate: ['(']\n")
    with pytest.raises(DataError, match=r"acme\.yaml:3.*not a regular expression"):
        find_bot(str(own))


def test_a_bot_is_all_of_its_logins(tmp_path):
    comments = (
        on_line("A", login="Copilot"),
        on_line("B", login="copilot-pull-request-reviewer[bot]"),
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
PIECES += ["[", f"]({BLOB}/a.py#L3)", "suggestion", "Tools", "bug", "\ud800", "0"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_markup_is_read(body):
    for finding in read(top(body), on_line(body)).findings:
        assert finding.description.strip()


def test_what_only_looks_like_a_number_is_text():
    assert places(review(f"&#{'9' * 5000};"), on_line("Skips a row")) == [("shop/a.py", 7, None)]
