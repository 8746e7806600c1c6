"""The options and messages that `review`, `judge`, `record` and `promote` share."""

import getpass
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from needleboard.cli.options import known_names
from needleboard.formats.fields import ID_REMEDY, is_id
from needleboard.formats.problems import DataError, Problem, quoted
from needleboard.formats.text import counted
from needleboard.public.log import may_show_held, report, say
from needleboard.review.questions import Judge
from needleboard.review.queue import Depth, Docket, Scope
from needleboard.store.project import Project
from needleboard.system.git import git
from needleboard.system.process import as_text

_PANEL = "What to ask"
_ASKED = ("match", "triage", "detection", "quality", "patch")

JudgeName = Annotated[
    str | None, typer.Option("--judge", metavar="NAME", help="Who answers. Default: your name in git.")
]
Ask = Annotated[
    list[str] | None,
    typer.Option(
        metavar="KIND",
        help=f"One of {', '.join(_ASKED)}; repeatable. Default: match.",
        rich_help_panel=_PANEL,
    ),
]
Pairs = Annotated[
    Depth,
    typer.Option(
        help="Pairs that can change a ranked figure, the whole shortlist, or all.", rich_help_panel=_PANEL
    ),
]
Again = Annotated[
    bool, typer.Option("--again", help="Also ask what other judges have answered.", rich_help_panel=_PANEL)
]
Sample = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Triage N random findings of each entry.", rich_help_panel=_PANEL),
]
Seed = Annotated[
    str | None,
    typer.Option(help="The sample's seed. Default: the one begun, or a new one.", rich_help_panel=_PANEL),
]
Only = Annotated[
    list[str] | None, typer.Option(metavar="ID", help="Only this one; repeatable.", rich_help_panel=_PANEL)
]


def open_docket(
    project: Project,
    ask: list[str] | None,
    pairs: Depth,
    again: bool,
    sample: int | None,
    seed: str | None,
    track: list[str] | None,
    submission: list[str] | None,
    case: list[str] | None,
) -> Docket:
    subjects = known_names("ask", ask, _ASKED) | ({"triage"} if sample else set())
    if seed is not None and not ("triage" in subjects and is_id(seed)):
        raise typer.BadParameter(f"it goes with --sample or --ask triage; {ID_REMEDY}", param_hint="--seed")
    if not subjects or pairs != "ranked":
        subjects |= {"match"}
    tracks = known_names("track", track, project.benchmark.tracks)
    entries = known_names("submission", submission, project.bundles)
    cases = known_names("case", case, project.truth)
    return Docket(project, Scope(subjects, pairs, again, sample, seed, tracks, entries, cases))


def named_judge(name: str | None, root: Path, option: str = "--judge") -> str:
    if name is None:
        try:
            name = (
                as_text(git(root, "config", "--default=", "user.name", env={})).strip() or getpass.getuser()
            )
        except (DataError, OSError, KeyError):
            raise typer.BadParameter("git does not know your name, so give it", param_hint=option) from None
    if not 0 < len(name.strip()) <= 200 or not name.isprintable():
        raise typer.BadParameter("give a name of 1 to 200 printable characters", param_hint=option)
    return name.strip()


def warn_uncounted(project: Project, judges: Iterable[tuple[Judge, str]]) -> bool:
    """Warn of each judge who does not count on the track beside it, and tell whether there is one."""
    problems = [
        Problem(
            project.folder / "benchmark.yaml",
            f"the answers of {quoted(judge.name)} will not count, and only feed the agreement figures",
            f"add the name or `{judge.kind}` to make them count",
            field=f"tracks.{track}.judges",
            severity="warning",
        )
        for judge, track in dict.fromkeys(judges)
        if not judge.counts_on(project, track)
    ]
    report(problems)
    return bool(problems)


def may_count(project: Project) -> bool:
    """Whether numbers of questions may be printed: on held cases they follow from the truth."""
    return project.held_folder is None or may_show_held()


def say_what_is_left(docket: Docket) -> int:
    left = len(docket.still_open())
    if may_count(docket.project):
        say(f"{counted(left, 'question')} still open." if left else "No question is open.")
    return left
