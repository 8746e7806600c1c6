"""What the commands for judges share: who answers, and what is asked."""

import getpass
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.fields import ID_REMEDY, is_id
from needleboard.formats.problems import DataError, Problem, quoted
from needleboard.formats.text import counted
from needleboard.formats.verdict import Judge
from needleboard.matching.rulings import is_eligible
from needleboard.public.log import Log, report
from needleboard.public.wording import ABOUT
from needleboard.review.queue import Depth, Queue, Scope
from needleboard.store.loading import load_project
from needleboard.store.project import Project
from needleboard.store.writing.transaction import finish_interrupted
from needleboard.system.git import git
from needleboard.system.process import as_text

from .model_options import judge_name
from .options import known_names, misuse, panel_option

_option = partial(panel_option, "What to ask")

_ASKED = ("match", "genuine", "triage", "detection", "quality", "patch")

JudgeName = Annotated[
    str | None, typer.Option("--judge", metavar="NAME", help="Who answers. Default: your name in git.")
]


_Only = Annotated[list[str] | None, _option("Only this one; repeatable.", "ID")]


@dataclass(frozen=True)
class QueueOptions:
    """What the command line says to ask."""

    ask: Annotated[
        list[str] | None, _option(f"One of {', '.join(_ASKED)}; repeatable. Default: the first two.", "KIND")
    ] = None
    pairs: Annotated[
        Depth,
        _option(
            "Which pairs of a finding and a bug to ask about: those that can change a rank, "
            "those that can change any figure, the matcher's shortlist, or all."
        ),
    ] = "ranked"
    again: Annotated[bool, _option("Also ask what other judges have answered.", None, "--again")] = False
    sample: Annotated[
        int | None, _option("For each entry, class N random findings that match no known bug.", "N", min=1)
    ] = None
    audit: Annotated[
        int | None, _option("Ask about N random pairs that are not on the matcher's shortlist.", "N", min=1)
    ] = None
    seed: Annotated[
        str | None, _option("The sample's seed. Default: that of an unfinished sample, or a new one.")
    ] = None
    track: _Only = None
    submission: _Only = None
    case: _Only = None


def open_queue(root: Path, held: Path | None, open_only: bool, wanted: QueueOptions) -> Queue:
    finish_interrupted(root)
    project = load_project(root, held, open_only=open_only)
    subjects = known_names("ask", wanted.ask, _ASKED) | ({"triage"} if wanted.sample else set())
    if wanted.seed is not None and not (("triage" in subjects or wanted.audit) and is_id(wanted.seed)):
        misuse("seed", f"it goes with --sample, --audit or --ask triage; {ID_REMEDY}")
    if wanted.audit and (wanted.case or wanted.submission or wanted.pairs == "all"):
        misuse("audit", "a random audit cannot be narrowed to a case or an entry, or mixed with --pairs all")
    if not (subjects or wanted.audit):
        subjects = Scope().subjects
    if wanted.pairs != "ranked":
        subjects |= {"match"}
    scope = Scope(
        subjects=subjects,
        pairs=wanted.pairs,
        again=wanted.again,
        sample=wanted.sample,
        audit=wanted.audit,
        seed=wanted.seed,
        tracks=known_names("track", wanted.track, project.benchmark.tracks),
        submissions=known_names("submission", wanted.submission, project.bundles),
        cases=known_names("case", wanted.case, project.truth),
    )
    return Queue(project, scope)


def named_judge(name: str | None, root: Path) -> str:
    if name is None:
        try:
            name = (
                as_text(git(root, "config", "--default=", "user.name", env={})).strip() or getpass.getuser()
            )
        except (DataError, OSError, KeyError):
            misuse("judge", "git does not know your name, so give it")
    return judge_name(name, "--judge")


def warn_uncounted(project: Project, judges: Iterable[tuple[Judge, str]]) -> bool:
    """Warn of each judge who does not count on the track paired with it. Returns whether there is one."""
    problems = []
    for judge, track in dict.fromkeys(judges):
        if not is_eligible(judge, project.benchmark.tracks[track]):
            cause = f"the answers of {quoted(judge.name)} will not count, and only feed the agreement figures"
            remedy, field = f"add the name or `{judge.kind}` to make them count", f"tracks.{track}.judges"
            problems.append(Problem(project.folder / "benchmark.yaml", cause, remedy, None, field, "warning"))
    report(problems)
    return bool(problems)


def say_what_is_left(queue: Queue) -> int:
    """Print what `score` still waits for, and return how many of the queue's own questions are open."""
    log = Log(queue.project)
    if left := len(queue.still_open()):
        log.say(f"{counted(left, 'question')} still open.")
    elif unasked := len(queue.still_open("figures")):
        log.say(
            f"No question that can change a rank is open. Figures marked {ABOUT} are estimates until "
            f"`--pairs figures` has asked {counted(unasked, 'more', 'more')}."
        )
    else:
        log.say("No question is open.")
    if patches := len(queue.unverified()):
        log.say(f"`needleboard verify` has {counted(patches, 'patch', 'patches')} to test.")
    return left
