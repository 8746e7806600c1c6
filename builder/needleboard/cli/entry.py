"""What the command line says about an entry, for `run` and `bundle`."""

import datetime
import re
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from needleboard.formats.bundle import Submission
from needleboard.formats.fields import FORMAT, ID_REMEDY, is_id, to_id
from needleboard.formats.problems import Problem, suggest
from needleboard.formats.prompts import BUG_DESCRIBED
from needleboard.store.entries.bundles import board_of
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.files import spelled_as
from needleboard.store.parsing.parse import parse
from needleboard.store.project import Project
from needleboard.submit.readers.output import one_line

from .options import known_name, misuse, panel_option

_option = partial(panel_option, "The entry")

_NAMES = ("tool", "organization", "version", "model", "effort")


@dataclass(frozen=True)
class SubmissionOptions:
    """What the command line says about an entry."""

    tool: Annotated[str | None, _option("The tool's name.", "NAME")] = None
    organization: Annotated[
        str | None, _option("Who is responsible for the entry. Default: the tool's name.", "NAME")
    ] = None
    track: Annotated[str | None, _option("Needed if there are several tracks.", "ID")] = None
    conditions: Annotated[
        list[str] | None,
        _option("The value of one of the track's conditions. Repeatable.", "NAME=VALUE", "--condition"),
    ] = None
    id: Annotated[
        str | None,
        _option(
            "The bundle's folder name. Default: from tool, version, model, effort, track and conditions.",
            "ID",
            "--id",
        ),
    ] = None
    date: Annotated[str | None, _option("When the tool was run. Default: today.", "DATE", "--date")] = None
    edition: Annotated[int | None, _option("The edition of the cases. Default: the track's latest.", "N")] = (
        None
    )
    version: Annotated[str | None, _option("The tool's version.", "TEXT")] = None
    model: Annotated[str | None, _option("The language model behind it.", "NAME")] = None
    effort: Annotated[str | None, _option("The model's reasoning setting.", "TEXT")] = None
    knowledge_cutoff: Annotated[str | None, _option("The last day of the model's training data.", "DATE")] = (
        None
    )
    open_weights: Annotated[
        bool | None,
        _option("State whether anyone can run the model.", None, "--open-weights/--no-open-weights"),
    ] = None
    url: Annotated[str | None, _option("The tool's home page.", "URL", "--url")] = None
    kind: Annotated[str | None, _option("`human` makes a human baseline.", "tool|human")] = None
    network: Annotated[
        bool | None,
        _option(
            "State whether the tool could reach the network. `run` enforces it in a container.",
            None,
            "--network/--no-network",
        ),
    ] = None
    model_network: Annotated[
        bool,
        _option(
            "State that it could reach only its model. `run` enforces it only for an agent.",
            None,
            "--model-network",
        ),
    ] = False
    truth_access: Annotated[
        bool | None,
        _option(
            "State whether its makers or tuners could see the held truth.",
            None,
            "--truth-access/--no-truth-access",
        ),
    ] = None
    notes: Annotated[str | None, _option("What is needed to repeat the run.", "TEXT")] = None


def make_submission(
    project: Project, entry: SubmissionOptions, known: dict[str, Any], *, writes_prompts: bool = True
) -> tuple[str, Submission]:
    """The bundle's id and its submission, checked as a file would be. Misuse exits with 2.

    `known` has the fields that hold unless the command line gives them.
    """
    if not (tool := entry.tool or known.get("tool")):
        misuse("tool", "give the tool's name")
    tracks = project.benchmark.tracks
    if entry.track is None and len(tracks) > 1:
        misuse("track", f"this benchmark has several tracks; {suggest('', tracks)}")
    track = known_name("track", entry.track, tracks) if entry.track else next(iter(tracks))
    conditions = dict(pair.partition("=")[::2] for pair in entry.conditions or ())
    if len(conditions) < len(entry.conditions or ()):
        misuse("condition", "a condition is given twice")
    # Whoever writes the prompts knows what they tell, so there this condition can have a default.
    # It has none on held cases, where a default could send secret bugs to the tool's service.
    described = tracks[track].conditions.get(BUG_DESCRIBED)
    has_held = any(case.held and case.is_in(track) for case in project.cases.values())
    if writes_prompts and described and not has_held and not spelled_as(BUG_DESCRIBED, conditions):
        conditions[BUG_DESCRIBED] = described[0]
    given = {name: value for name, value in vars(entry).items() if value is not None and name != "id"}
    if given.pop("model_network"):
        if entry.network is not None:
            misuse("model-network", "give it in place of --network or --no-network")
        given["network"] = "model"
    defaults = {"organization": tool, "date": datetime.date.today(), "edition": project.editions(track)[-1]}
    fields: dict[str, Any] = (
        defaults | known | given | {"format": FORMAT, "track": track, "conditions": conditions}
    )
    # A name is often pasted from `--version`, with its colours and line breaks.
    fields |= {name: one_line(str(fields[name])) for name in _NAMES if fields.get(name)}
    document = Document(project.root, fields)
    problems: list[Problem] = []
    document.data["conditions"] = board_of(project, document, problems)[1]
    for name, values in project.track(track, fields["edition"]).conditions.items():
        if not spelled_as(name, conditions):
            misuse("condition", f"this track needs --condition {name}={'|'.join(values)}")
    if problems or (submission := parse(Submission, document, problems)) is None:
        option = re.sub(r"^conditions.*", "condition", problems[0].field or "tool")
        misuse(option.replace("_", "-"), f"{problems[0].cause}; {problems[0].remedy}")
    if entry.id and not is_id(entry.id):
        misuse("id", ID_REMEDY)
    edition = f"e{submission.edition}" if submission.edition > 1 else None
    parts = (
        submission.tool,
        submission.version,
        submission.model,
        submission.effort,
        track,
        *submission.conditions.values(),
        edition,
    )
    return entry.id or to_id(" ".join(part for part in parts if part)), submission


def unstated(project: Project, name: str, submission: Submission, how: str) -> list[Problem]:
    """Warnings about what the pull request's check will ask for. `how` says how to add it."""
    options = {"network": "--network, --model-network or --no-network", "truth_access": "--[no-]truth-access"}
    path = project.root / "submissions" / name / "submission.yaml"
    return [
        Problem(path, "it is not stated", f"{how} {option}", field=field, severity="warning")
        for field, option in options.items()
        if getattr(submission, field) is None
    ]
