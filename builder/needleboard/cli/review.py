"""`needleboard review` and `judge`, which put the queue to a person or to models."""

import getpass
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from needleboard.formats.fields import ID_REMEDY, is_id
from needleboard.formats.problems import DataError, Problem, quoted
from needleboard.formats.text import counted
from needleboard.formats.verdict import Judge
from needleboard.matching.rulings import is_eligible
from needleboard.public.log import Log, report, say
from needleboard.review import prompt
from needleboard.review.batches import Batch, make_batches
from needleboard.review.export import export as write_export
from needleboard.review.panel import Panel
from needleboard.review.queue import Depth, Queue, Scope, queue_order, unanswered
from needleboard.review.session import Session
from needleboard.review.subjects import FOUND, MATCH
from needleboard.store.loading import load_project
from needleboard.store.project import Project
from needleboard.store.transaction import finish_interrupted
from needleboard.system.git import git
from needleboard.system.process import as_text

from .model_options import ModelOptions, for_models, judge_name, model_names, progress_of_calls
from .options import HERE, Held, OpenOnly, Root, known_names, misuse, with_options

_ASKED = ("match", "triage", "detection", "quality", "patch")

JudgeName = Annotated[
    str | None, typer.Option("--judge", metavar="NAME", help="Who answers. Default: your name in git.")
]


def _option(text: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="What to ask", **settings)


_Only = Annotated[list[str] | None, _option("Only this one; repeatable.", metavar="ID")]


@dataclass(frozen=True)
class QueueOptions:
    """What the command line says to ask."""

    ask: Annotated[
        list[str] | None, _option(f"One of {', '.join(_ASKED)}; repeatable. Default: match.", metavar="KIND")
    ] = None
    pairs: Annotated[
        Depth, _option("Pairs that can earn a bug or excuse a finding, the whole shortlist, or all.")
    ] = "ranked"
    again: Annotated[bool, _option("Also ask what other judges have answered.", "--again")] = False
    sample: Annotated[int | None, _option("Triage N random findings of each entry.", min=1, metavar="N")] = (
        None
    )
    audit: Annotated[int | None, _option("Audit N random pairs off the shortlist.", min=1, metavar="N")] = (
        None
    )
    seed: Annotated[str | None, _option("The sample's seed. Default: the one begun, or a new one.")] = None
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
    scope = Scope(
        subjects=subjects | {"match"}
        if not (subjects or wanted.audit) or wanted.pairs != "ranked"
        else subjects,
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
    """Warn of each judge who does not count on the track beside it, and tell whether there is one."""
    problems = []
    for judge, track in dict.fromkeys(judges):
        if not is_eligible(judge, project.benchmark.tracks[track]):
            cause = f"the answers of {quoted(judge.name)} will not count, and only feed the agreement figures"
            remedy, field = f"add the name or `{judge.kind}` to make them count", f"tracks.{track}.judges"
            problems.append(Problem(project.folder / "benchmark.yaml", cause, remedy, None, field, "warning"))
    report(problems)
    return bool(problems)


def say_what_is_left(queue: Queue) -> int:
    left = len(queue.still_open())
    Log(queue.project).say(f"{counted(left, 'question')} still open." if left else "No question is open.")
    return left


@with_options("wanted", QueueOptions)
def review(
    wanted: QueueOptions,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    judge: JudgeName = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the questions to a .csv or .jsonl file for `record`."),
    ] = None,
) -> None:
    """Answer the open questions at the keyboard, with the tools' names hidden."""
    queue = open_queue(root, held, open_only, wanted)
    project = queue.project
    person = Judge(named_judge(judge, root))
    uncounted = warn_uncounted(project, ((person, name) for name in queue.tracks))
    if export:
        _export(queue, person, export)
        return
    if not Log(project).is_complete:
        raise typer.BadParameter(
            "held cases are shown only in your own terminal; use --export or --open-only"
        )
    session = Session(queue, person)
    if session.left:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise typer.BadParameter(
                "the queue needs a terminal; use --export FILE, then `needleboard record`"
            )
        from needleboard.review.terminal import Terminal

        warning = "Your answers will not count on every track: see `judges`."
        Terminal(session, warning if uncounted else f"Judging as {person.name}.").run()
        say(f"Saved {counted(session.saved, 'verdict')} by {person.name}.")
    if say_what_is_left(queue) and not session.left and not session.skipped:
        say(f"{person.name} has answered those, so they need another judge.")


def _export(queue: Queue, person: Judge, path: Path) -> None:
    questions = sorted(
        (question for case in queue.cases for question in unanswered(queue, person, case)), key=queue_order
    )
    rows = write_export(queue.project, questions, path)
    log = Log(queue.project)
    if not rows and log.is_complete:
        say(f"Nothing is left for {person.name} to judge, so {path} lists no question.")
        return
    amount = log.counted(rows, "question", otherwise="the questions")
    say(f"Wrote {amount} to {path}. Fill in `answer`, then run `needleboard record` on the file.")


_CHARACTERS_PER_TOKEN = 4


@with_options("wanted", QueueOptions)
@with_options("asking", ModelOptions)
def judge(
    wanted: QueueOptions,
    asking: ModelOptions,
    model: Annotated[list[str], for_models("A model to ask; repeat it for a panel.", metavar="NAME")],
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Show the calls and their size; send nothing.")
    ] = False,
    batch_size: Annotated[int, for_models("Questions in one call.", min=1, max=200)] = 24,
    max_tokens: Annotated[
        int | None, for_models("The cap on one reply. Default: 2,048, and 128 for each question.", min=1)
    ] = None,
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
) -> None:
    """Put the open questions to one or more models."""
    models = [Judge(name, "model", prompt.VERSION) for name in model_names(model)]
    settings = None if dry_run else asking.settings(len(models), max_tokens)
    queue = open_queue(root, held, open_only, wanted)
    project = queue.project
    warn_uncounted(project, ((judge, name) for judge in models for name in queue.tracks))
    if settings is None:
        _say_size(queue, make_batches(project, queue.questions(), models, batch_size))
        return
    panel = Panel(project, settings)
    try:
        # Matches go first, since they decide which findings are unmatched and which fixes are graded.
        for matching in (True, False):
            questions = [
                question for question in queue.questions() if (question.subject in (MATCH, FOUND)) == matching
            ]
            _ask(panel, make_batches(project, questions, models, batch_size))
            for name in {question.case.id for question in questions}:
                queue.refresh(name)
            queue.redraw()
    except KeyboardInterrupt:
        say("Interrupted. Run the same command to go on.")
        raise typer.Exit(130) from None
    finally:
        _say_outcome(panel)
    left = say_what_is_left(queue)
    if left and panel.failures:
        say("Run the same command to ask again what failed.")
        raise typer.Exit(1)
    if left:
        Log(project).say("Those need another judge: `needleboard review` puts them to you.")


def _ask(panel: Panel, batches: Sequence[Batch]) -> None:
    if batches:
        with progress_of_calls(sum(len(batch.models) for batch in batches), Log(panel.project)) as called:
            panel.ask(batches, called)


def _say_size(queue: Queue, batches: Sequence[Batch]) -> None:
    cases, log = queue.project.cases, Log(queue.project)
    shown = [batch for batch in batches if log.shows(*batch.prompt.cases)]
    questions = sum(len(batch.prompt.questions) for batch in shown)
    calls = sum(len(batch.models) for batch in shown)
    size = sum(batch.prompt.characters * len(batch.models) for batch in shown)
    say(
        f"Would send {counted(questions, 'question')} in {counted(calls, 'call')}: "
        f"{counted(size, 'character')}, roughly {counted(size // _CHARACTERS_PER_TOKEN, 'token')}."
    )
    log.say_if_incomplete("That leaves out the held cases, which are counted only in your own terminal.")
    if any(cases[name].held for batch in shown for name in batch.prompt.cases):
        say("Held truth would go to the endpoint.")


def _say_outcome(panel: Panel) -> None:
    log = Log(panel.project)
    say(f"Saved {log.counted(panel.answered, 'answer', otherwise='the answers received')}.")
    for (model, why), count in sorted(panel.failures.items()):
        say(f"{model} failed on {log.counted(count, 'question', otherwise='some questions')}: {why}.")
    for model, remarks in panel.remarks.items():
        for why, excerpts in remarks.failed_replies.items():
            shown = (text for cases, text in excerpts.items() if log.shows(*cases))
            say(f"Where {why}, {model} sent: {next(shown, '(shown only in your own terminal)')}")
        if remarks.lacks_token_counts:
            say(f"{model} reported no token counts, so a truncated prompt would have gone unnoticed.")
