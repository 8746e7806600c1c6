"""The options that `run` and `bundle` share, and the `submission.yaml` that they describe."""

import datetime
from dataclasses import dataclass, fields
from typing import Annotated, Any

import typer

from needleboard.cli.options import known_name, misuse
from needleboard.formats.bundle import Submission
from needleboard.formats.fields import FORMAT, ID_REMEDY, is_id, to_id
from needleboard.formats.problems import Problem, quoted, suggest
from needleboard.store.document import Document
from needleboard.store.files import spelled_as
from needleboard.store.parse import parse
from needleboard.store.project import Project


def _option(names: str, metavar: str | None, text: str) -> Any:
    return typer.Option(*names.split(), metavar=metavar, help=text, rich_help_panel="The entry")


@dataclass(frozen=True)
class SubmissionOptions:
    """What the command line says about an entry."""

    tool: Annotated[str, _option("--tool", "NAME", "The tool's name.")]
    organization: Annotated[
        str | None, _option("--organization", "NAME", "Who answers for the entry. Default: the tool's name.")
    ] = None
    track: Annotated[str | None, _option("--track", "ID", "Needed if there are several tracks.")] = None
    conditions: Annotated[
        list[str] | None, _option("--condition", "NAME=VALUE", "Once for each condition of the track.")
    ] = None
    id: Annotated[
        str | None,
        _option("--id", "ID", "The bundle's folder name. Default: from tool, version, track and conditions."),
    ] = None
    date: Annotated[str | None, _option("--date", "DATE", "When the tool was run. Default: today.")] = None
    edition: Annotated[int | None, _option("--edition", "N", "Default: the track's latest.")] = None
    version: Annotated[str | None, _option("--version", "TEXT", "The tool's version.")] = None
    model: Annotated[str | None, _option("--model", "NAME", "The language model behind it.")] = None
    url: Annotated[str | None, _option("--url", "URL", "The tool's home page.")] = None
    kind: Annotated[str | None, _option("--kind", "tool|human", "`human` makes a human baseline.")] = None
    network: Annotated[
        bool | None,
        _option("--network/--no-network", None, "State whether the tool could reach the network."),
    ] = None
    truth_access: Annotated[
        bool | None,
        _option("--truth-access/--no-truth-access", None, "State whether its authors could see the truth."),
    ] = None
    notes: Annotated[str | None, _option("--notes", "TEXT", "What is needed to repeat the run.")] = None


def make_submission(project: Project, entry: SubmissionOptions) -> tuple[str, Submission]:
    """The bundle's id and its submission, spelled as the benchmark spells things. Misuse exits with 2."""
    track = _track(project, entry.track)
    editions = project.editions(track)
    if entry.edition not in (None, *editions):
        misuse("edition", f"this track has no edition {entry.edition}; use {' or '.join(map(str, editions))}")
    given = {option.name: getattr(entry, option.name) for option in fields(entry) if option.name != "id"}
    given |= {
        "format": FORMAT,
        "organization": entry.organization or entry.tool,
        "track": track,
        "conditions": _conditions(project.benchmark.tracks[track].conditions, entry.conditions or []),
        "date": entry.date or datetime.date.today(),
        "edition": entry.edition or editions[-1],
    }
    problems: list[Problem] = []
    stated = {name: value for name, value in given.items() if value is not None}
    submission = parse(Submission, Document(project.root, stated), problems)
    if submission is None:
        misuse(problems[0].field or "tool", f"{problems[0].cause}; {problems[0].remedy}")
    if entry.id and not is_id(entry.id):
        misuse("id", ID_REMEDY)
    edition = f"e{submission.edition}" if submission.edition > 1 else None
    parts = (entry.tool, entry.version, entry.model, track, *submission.conditions.values(), edition)
    return entry.id or to_id(" ".join(part for part in parts if part)), submission


def _track(project: Project, given: str | None) -> str:
    tracks = project.benchmark.tracks
    if given is None:
        if len(tracks) > 1:
            misuse("track", f"this benchmark has several tracks; {suggest('', tracks)}")
        return next(iter(tracks))
    return known_name("track", given, tracks)


def _conditions(declared: dict[str, list[str]], pairs: list[str]) -> dict[str, str]:
    chosen: dict[str, str] = {}
    for key, _, value in (pair.partition("=") for pair in pairs):
        if (name := spelled_as(key, declared)) is None:
            remedy = suggest(key, declared) if declared else "this track declares none"
            misuse("condition", f"unknown condition {quoted(key)}; {remedy}")
        if name in chosen:
            misuse("condition", f"{quoted(name)} is given twice")
        chosen[name] = spelled_as(value, declared[name]) or misuse(
            "condition", f"unknown value {quoted(value)} of {name}; {suggest(value, declared[name])}"
        )
    for name, values in declared.items():
        if name not in chosen:
            misuse("condition", f"this track needs --condition {name}={'|'.join(values)}")
    return {name: chosen[name] for name in declared}
