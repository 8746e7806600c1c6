"""`needleboard accept`."""

import sys
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.limits import MIN_HELD
from needleboard.formats.text import counted
from needleboard.formats.truth import Bug
from needleboard.mining.curation import accepting
from needleboard.mining.curation.decisions import Decisions
from needleboard.mining.curation.items import edit, items_of
from needleboard.mining.curation.screen import Screen, opinion, places
from needleboard.mining.curation.twins import reject_with_twins, share_edits
from needleboard.mining.curation.vouching import Vouchers, left_for_a_person, left_for_more_cases
from needleboard.mining.destination import load_with_held_truth
from needleboard.mining.labelling import Evidence, Labeller, Panel
from needleboard.mining.labels import add_label
from needleboard.public.log import Log, report, say
from needleboard.public.progress import progress_of_calls
from needleboard.store.code.demands import untold
from needleboard.store.code.listings import Listings
from needleboard.store.project import Project
from needleboard.store.writing.transaction import finish_interrupted, transaction

from .model_options import ModelOptions, Models, model_names
from .options import HERE, Held, Root, misuse

_FIX_LINES = 8


def accept(
    asking: ModelOptions,
    cases: Annotated[
        list[str] | None, typer.Argument(help="Ids of drafts. With none, you decide on each at the keyboard.")
    ] = None,
    root: Root = HERE,
    held: Held = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Take every draft that a model, tests or a person vouches for.")
    ] = False,
    unvouched: Annotated[
        bool, typer.Option("--unvouched", help="With --all, take the other drafts too, on your own word.")
    ] = False,
    rejecting: Annotated[
        bool,
        typer.Option("--reject", help="Delete the drafts instead; `mine` will not bring open ones back."),
    ] = False,
    listing: Annotated[bool, typer.Option("--list", help="Only list the drafts.")] = False,
    model: Models = None,
) -> None:
    """Accept or reject draft cases. If a model is set, it first says which drafts are bugs."""
    if (cases and everything) or (rejecting and not (cases or everything)):
        raise typer.BadParameter("give either the ids of drafts or --all")
    if unvouched and not everything:
        misuse("unvouched", "give it with --all")
    if listing and (cases or everything):
        misuse("list", "it prints every draft, and accepts none")
    # A model that is only set, not named, is not paid for a list or a rejection.
    models = model_names(model) if model or not (listing or rejecting) else []
    if (models and rejecting) or (asking.endpoint and not models):
        misuse("model", "name a model together with its --endpoint, and not to reject")
    if models:
        _label(root, held, cases, Panel(models, asking.settings(len(models))))
    if rejecting:
        _reject(root, held, cases)
    elif cases or everything:
        accept_drafts(root, held, cases, only_vouched=everything and not unvouched)
    else:
        project = load_with_held_truth(root, held)
        at_keyboard = sys.stdin.isatty() and sys.stdout.isatty() and Log(project).is_complete
        if at_keyboard and not listing and (decisions := _decisions(project)).items:
            Screen(project, decisions).run()
            _carry_out(root, held)
        else:
            _list(project)


def _named_or_all(project: Project, cases: list[str] | None) -> list[str]:
    return accepting.named_cases(project, cases) if cases else accepting.drafts_of(project)


def _decisions(project: Project) -> Decisions:
    return Decisions(project, items_of(project, accepting.drafts_of(project)))


def _carry_out(root: Path, held: Path | None) -> None:
    """Rejections come first and alone, so that they stand even if the rest is refused."""
    with transaction(root, "accept") as change:
        rejected = _decisions(load_with_held_truth(root, held)).carry_out_rejections(change)
    if rejected:
        say(f"Rejected {counted(rejected, 'draft')}.")
    project = load_with_held_truth(root, held)
    if names := _decisions(project).accepted():
        accept_drafts(root, held, names)
        project = load_with_held_truth(root, held)
    else:
        say(f"{_left(project)}.")
    if _decisions(project).forget_gone():
        say("Drafts that you accepted wait until their other bugs, or the other held drafts, are decided.")


def _reject(root: Path, held: Path | None, cases: list[str] | None) -> None:
    with transaction(root, "accept", once_with=cases) as change:
        project = load_with_held_truth(root, held)
        names = _named_or_all(project, cases)
        gone, keeping = reject_with_twins(change, project, names)
    say(f"Rejected {counted(gone, 'draft')}; {_left(project)}.")
    if shown := Log(project).visible(keeping):
        say(f"Their bugs still count in {', '.join(shown)}. If they are no bugs, drop those too.")


def accept_drafts(
    root: Path, held: Path | None, cases: list[str] | None, *, only_vouched: bool = False
) -> None:
    with transaction(root, "accept") as change:
        project = load_with_held_truth(root, held)
        names = _named_or_all(project, cases)
        drafts = [name for name in names if project.cases[name].draft]
        left = left_for_a_person(project, drafts) if only_vouched else set()
        new = [name for name in drafts if name not in left]
        too_few = left_for_more_cases(project, new) if only_vouched or not cases else set()
        new = [name for name in new if name not in too_few]
        share_edits(change, project)
        editions, listings = accepting.accept(change, project, new)
    earlier = len(names) - len(drafts)
    before = f" ({earlier:,} accepted before)" if earlier else ""
    say(f"Accepted {counted(len(editions), 'case')}{before}; {_left(project)}.")
    if left:
        say(
            "Drafts that nothing vouches for are left. Set a model, run their tests with `mine --run-tests`, "
            "or decide on them yourself: with `needleboard accept`, by id, or with --all --unvouched."
        )
    if too_few:
        say(
            f"Held drafts that are on no fix track are left until {MIN_HELD} of them have bugs. "
            "With fewer, one track's total less the other's would tell of them."
        )
    for edition in sorted(set(editions.values()) - {1}):
        joined = counted(list(editions.values()).count(edition), "case")
        say(f"Edition {edition} gains {joined}. Entries of earlier editions keep their scores.")
    _say_listings(project, listings, new)
    if any(project.cases[name].held for name in editions):
        say("The held cases are sealed. Commit the held folder first, then this repository.")


def _left(project: Project) -> str:
    return f"{counted(len(accepting.drafts_of(project)), 'draft')} left"


def _say_listings(project: Project, listings: Listings, new: list[str]) -> None:
    report(listings.problems)
    if shown := Log(project).visible(listings.by_case):
        say(f"Listed other cases' bugs in {counted(len(shown), 'case')}, where they do not count.")
    if set(shown) - set(new):
        say("That corrects the truth of earlier cases: if you have a revision, run `needleboard rescore`.")


def _label(root: Path, held: Path | None, cases: list[str] | None, panel: Panel) -> None:
    finish_interrupted(root)
    project = load_with_held_truth(root, held)
    names = _named_or_all(project, cases)
    items, log = items_of(project, [name for name in names if project.cases[name].draft]), Log(project)
    wanted = [
        (item, model, Evidence.of_bug(item.bug))
        for item in items
        for model in panel.models
        if item.bug and item.bug.mined and all(label.model != model for label in item.labels)
    ]
    labeller = Labeller(panel, project.benchmark, project.held_folder or project.root)
    with progress_of_calls(len(wanted), log) as called:
        labels = labeller.label([(model, evidence) for _, model, evidence in wanted], called)
    for (item, _, _), label in zip(wanted, labels, strict=True):
        if label:
            edit(project, item, partial(add_label, label=label))
    say(f"Saved {log.counted(sum(map(bool, labels)), 'label', otherwise='the labels received')}.")
    for (name, why), count in sorted(labeller.failures.items()):
        say(f"{name} failed on {log.counted(count, 'bug', otherwise='some bugs')}: {why}.")
    if disputed := sum(bool(item.disagreement) for item in items):
        log.say(f"The models disagree on {counted(disputed, 'bug')}.")
    if labeller.failures:
        say("Nothing was accepted. Repeat the command to ask again what failed, or go on without a model.")
        raise typer.Exit(1)


def _list(project: Project) -> None:
    names, log = accepting.drafts_of(project), Log(project)
    # The order of held drafts would tell of their bugs.
    urgent = [name for item in items_of(project, log.visible(names)) if item.labels for name in item.bugs]
    names, vouchers = list(dict.fromkeys(urgent + names)), Vouchers(project)
    for name in names:
        case, truth = project.cases[name], project.truth.get(name) if log.shows(name) else None
        scope = f", {counted(len(case.scope), 'file')} in scope" if case.scope else ""
        say(f"{name}  ({', '.join(case.tracks or project.benchmark.tracks)}; {case.language}{scope})")
        if truth is None:
            is_hidden = case.held and (project.open_only or not log.shows(name))
            say("  Its truth is held." if is_hidden else "  It has no truth yet.")
        elif not truth.bugs:
            say(f"  A clean control at {(case.commit or 'its source')[:10]}: any finding counts as false.")
        for bug in truth.bugs if truth else ():
            _describe(bug, vouchers.of(bug))
        if truth and (demands := untold(project.benchmark, case, truth)):
            say(f"  No prompt tells what its tests demand: {', '.join(demands)}")
        say("")
    say(f"{counted(len(names), 'draft')}.")
    if not all(map(log.shows, names)):
        say("Held truth is shown only in your own terminal, or with NEEDLEBOARD_SHOW_HELD=1.")
    homes = {project.held_folder if project.cases[name].held else project.folder for name in names}
    if folders := " and ".join(sorted(str(home / "truth") if home else "the held folder" for home in homes)):
        say(f"Correct their truth in {folders}, then accept ids or --all, or --reject ids.")


def _describe(bug: Bug, voucher: str | None) -> None:
    say(f"  {bug.id}: {bug.description or 'No description.'}")
    facts = {"at": places(bug), "origin": bug.origin or "", "fixed": str(bug.fixed_on or "")}
    if mined := bug.mined:
        facts["fixed"] += f", +{mined.added} -{mined.removed} lines"
        facts["state"] = f"vouched for by {voucher}" if voucher else "unvouched, so --all leaves it"
        facts["tests"] = ", ".join(mined.tests) or "none added"
    for label, fact in facts.items():
        if fact:
            say(f"    {label:<7}{fact}")
    for one in bug.mined.labels if bug.mined else ():
        say(f"    model  {opinion(one)}")
    lines = (bug.fix or "").expandtabs(4).splitlines()
    changed = [line for line in lines if line[:1] in ("+", "-") and line[:4] not in ("+++ ", "--- ")]
    for line in changed[:_FIX_LINES]:
        say(f"    | {line[:160]}")
    if len(changed) > _FIX_LINES:
        say(f"    | … {len(changed) - _FIX_LINES:,} more")
