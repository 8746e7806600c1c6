"""`needleboard score`."""

from typing import Annotated, Literal

import typer

from needleboard.formats.text import counted
from needleboard.public import tables, wording
from needleboard.public.exports import scores_json
from needleboard.public.log import print_table, report, say
from needleboard.public.model import METRICS, Board, Entry, metrics_of
from needleboard.public.pilot import pilot_boards
from needleboard.public.view import scores_view, with_citation
from needleboard.store.loading import load_to_score
from needleboard.store.project import Project

from .options import HERE, Held, OpenOnly, Root, misuse


def score(
    root: Root = HERE,
    held: Held = None,
    open_only: OpenOnly = False,
    output: Annotated[
        Literal["table", "json", "csv"], typer.Option("--format", help="How to print.")
    ] = "table",
    pilot: Annotated[
        bool, typer.Option("--pilot", help="Compare entries on only the open cases that all of them ran.")
    ] = False,
) -> None:
    """Score every entry and print the boards."""
    # `private` shows held totals that a site would withhold: whoever runs this has the held truth anyway.
    project = load_to_score(root, held, open_only=open_only)
    if pilot:
        if output != "table":
            misuse("format", "a pilot is no ranking, so it is printed only as a table")
        _print_pilot(project)
        return
    view = scores_view(project, private=True, preview=open_only)
    report(view.warnings)
    if output == "json":
        print(scores_json(with_citation(view, project)), end="")
        return
    if output == "csv":
        print(tables.scores(with_citation(view, project)).csv(), end="")
        return
    if view.open_only:
        say("Open cases only: these are not the ranked figures.")
    for board in view.boards:
        _print_board(board, view.entries)
        if any(figures.failures.get("missing") for figures in board.headline.figures.values()):
            say("A case that an entry did not run is a miss. --pilot compares on open cases that all ran.")
    for name, reason in view.not_scored.items():
        say(f"Not scored: {name} ({reason})")


def _print_pilot(project: Project) -> None:
    report(project.why_not_scored())
    say("A pilot, not a ranking: each board has only the open cases that all of its entries ran.")
    boards, entries = pilot_boards(project)
    for board in boards:
        if not board.headline.cases:
            say(f"{board.title}: no open case was run by every entry. Use `needleboard run --pilot N`.")
            continue
        _print_board(board, entries, ranked=False)
        gap = board.headline.comparison.detectable_gap
        say(
            f"Gaps under about {gap * 100:.0f} points can be chance."
            if gap
            else "Any gap here can be chance."
        )


def _print_board(board: Board, entries: dict[str, Entry], *, ranked: bool = True) -> None:
    standing, task = board.headline, board.track.task
    cases = counted(standing.cases, f"{standing.basis if ranked else 'shared'} case")
    title = f"{board.title}: {cases}, {'ranked' if ranked else 'sorted'} by {board.track.metric}"
    if METRICS[board.track.metric].uses_beta:
        title += f" with beta {wording.count(board.track.beta)}"
    if not standing.order:
        say(f"{title}. No entries yet.")
        return
    main = [name for name, metric in metrics_of(task).items() if metric.shown == "main"]
    metrics = list(dict.fromkeys([board.track.metric, *main]))
    beside = [] if standing is board.open else ["Open cases"]
    titles = [METRICS[metric].short_title or METRICS[metric].title for metric in metrics]
    rows = []
    for name in standing.order:
        figures, entry = standing.figures[name], entries[name]
        successes = f"{wording.count(figures.successes)}/{figures.targets}"
        if not entry.settled:
            successes = wording.progress(figures)
        place = entry.unranked or (wording.rank(standing.rank_ranges.get(name)) if ranked else "no rank")
        rates = [wording.figure(figures, metric) for metric in metrics]
        rates += [wording.percent(board.open.figures[name].value(metrics[0])) for _ in beside]
        effort = wording.count(figures.answered), wording.dollars(figures.cost_per_success)
        rows.append([place, entry.name, successes, *rates, *effort])
    success = task.success_verb.capitalize()
    print_table(title, ["Rank", "Entry", success, *titles, *beside, "Answered", "Cost each"], rows)
    if any(
        wording.is_estimate(figures, metric) for figures in standing.figures.values() for metric in metrics
    ):
        say(f"{wording.ABOUT} Estimated, until the maintainers run `settle` or `review --pairs figures`.")
