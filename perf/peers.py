"""The plain ways of doing Needleboard's work, to time it against."""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

UNMATCHED = "Matches no known bug · built-in matcher"
MKDOCS_YML = """\
site_name: Generated
theme: {name: material, font: false}
nav: [index.md]
validation: {nav: {omitted_files: ignore}}
markdown_extensions: [tables, pymdownx.highlight, pymdownx.superfences]
"""


def write_markdown_site(page: Callable[..., list[str]], root: Path, folder: Path) -> None:
    """The benchmark's case pages as ready Markdown, out of the nav. No other page is asked of the peers."""
    from needleboard.public.view import publication

    view = publication(root).view()
    (folder / "docs/cases").mkdir(parents=True)
    (folder / "mkdocs.yml").write_text(MKDOCS_YML)
    (folder / "docs/index.md").write_text("# Generated\n")
    for name, case in view.cases.items():
        lines = [f"# {case.case.title}", "", *page(view, case)]
        (folder / f"docs/cases/{name}.md").write_text("\n".join(lines) + "\n")


def whole_page(view, case) -> list[str]:
    """The same bugs, code, findings and verdicts as our page."""
    lines = [f"{case.case.repo}, {case.case.language}", ""]
    lines += [f"- `{file}`" for file in case.case.scope]
    for bug in case.open.bugs:
        lines += ["", f"## Bug {bug.id}: {bug.category}, {bug.severity}", "", bug.description, ""]
        lines += [f'```{case.case.language} linenums="{bug.excerpt.line}"', bug.excerpt.code, "```"]
    for run in case.open.runs()["scan"]:
        results = " ".join(
            f"**{bug} {result.state}.** {result.why or ''}" for bug, result in run.bugs.items()
        )
        lines += [
            "",
            f"### [{view.entries[run.entry].name}](../index.md)",
            "",
            f"{results} {len(run.said)} findings, {run.seconds} s, ${run.cost_usd}",
            "",
        ]
        lines += ["| Where | Finding | Verdict |", "|---|---|---|"]
        for said in run.said:
            verdict = " ".join([*said.matches, *(f"{vote.judge}: {vote.reason}" for vote in said.verdicts)])
            where = f"`{said.finding.file}:{said.finding.line}`"
            lines.append(f"| {where} | {said.finding.description} | {verdict or UNMATCHED} |")
    return lines


def table_only(view, case) -> list[str]:
    lines = ["| Entry | Where | Finding | Matches |", "|---|---|---|---|"]
    for run in case.open.runs()["scan"]:
        for finding, matches, *_ in run.said:
            where = f"`{finding.file}:{finding.line}`"
            lines.append(f"| {run.entry} | {where} | {finding.description} | {' '.join(matches) or 'no'} |")
    return lines


def validate_with_jsonschema(schema: Path, results: Path) -> None:
    from jsonschema import Draft202012Validator

    validator = Draft202012Validator(json.loads(schema.read_text()))
    with results.open(encoding="utf-8") as lines:
        for line in lines:
            validator.validate(json.loads(line))


JOBS = {
    "pages": partial(write_markdown_site, whole_page),
    "tables": partial(write_markdown_site, table_only),
    "jsonschema": validate_with_jsonschema,
}

if __name__ == "__main__":
    JOBS[sys.argv[1]](*map(Path, sys.argv[2:]))
