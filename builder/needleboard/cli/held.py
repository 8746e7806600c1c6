"""`needleboard hold`, `seal`, `retire` and `encrypt`."""

from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.fields import is_id
from needleboard.formats.problems import Problem, raise_errors
from needleboard.formats.text import counted
from needleboard.maintain import holding, retiring
from needleboard.maintain.arrivals import load_with_arrivals
from needleboard.maintain.encrypting import encrypt_readable, update_encrypted
from needleboard.maintain.keys import set_up_held
from needleboard.maintain.rescoring import dropped_entries
from needleboard.maintain.sealing import seal_held
from needleboard.public.log import Log, report, say
from needleboard.store.cases import load_valid_cases
from needleboard.store.entries.bundles import load_bundles
from needleboard.store.held.held_rows import is_reownable
from needleboard.store.loading import load_project
from needleboard.store.outdated import needs_upgrade
from needleboard.store.project import named_held_folder
from needleboard.store.revisions import last_readable_revision
from needleboard.store.writing.transaction import WORK_FOLDER, transaction

from .options import HERE, Held, Root, bundle_folder, misuse


def hold(
    cases: Annotated[list[str], typer.Argument(help="Cases that were never committed or run.")],
    root: Root = HERE,
    held: Held = None,
    private_code: Annotated[
        bool,
        typer.Option("--private-code", help="Hold the code too. Only maintainers can then run tools on it."),
    ] = False,
) -> None:
    """Make cases' answers secret: move their truth to the held folder, and give them random ids."""
    names = list(dict.fromkeys(cases))
    with transaction(root, "hold", once_with=(names, held, private_code)) as change:
        project = load_project(root, held, decrypt=False)
        # A bundle that cannot be read may have run on these cases.
        raise_errors(project.why_not_scored("error"))
        set_up_held(change, project, held)
        sources = {project.cases[name].source for name in cases if name in project.cases}
        renamed = holding.hold(change, project, names, private_code=private_code)
    log = Log(project)
    for old, new in renamed.items():
        log.say(f"{old} is now {new}", new)
    for source in sorted(path for path in sources if path and (project.folder / path).exists()):
        say(f"Kept benchmark/{source}: another case uses it, or it has links or history of its own.")
    say(f"Held {counted(len(renamed), 'case')}. Commit the held folder first, then this repository.")


def seal(root: Root = HERE, held: Held = None) -> None:
    """Write a salted digest of each held case's truth to benchmark/seals.yaml."""
    with transaction(root, "seal") as change:
        project = load_project(root, held, bundles=False)
        changed = seal_held(change, project)
        if project.held_cases():
            set_up_held(change, project, held)
    say(
        f"Sealed {counted(len(project.held_cases()), 'held case')}."
        if changed
        else "The seals are up to date."
    )


def retire(
    cases: Annotated[list[str], typer.Argument(help="Held cases.")], root: Root = HERE, held: Held = None
) -> None:
    """Publish held cases' truth, verdicts and results, and close their edition to new ranked entries."""
    names = list(dict.fromkeys(cases))
    with transaction(root, "retire", once_with=(names, held)) as change:
        project = load_with_arrivals(change, root, held, decrypt=False)
        # A broken entry must be repaired first: after the retirement, it would count as entering late.
        raise_errors(dropped_entries(project, last_readable_revision(project)))
        closed = retiring.retire(change, project, names)
    report(project.why_not_scored())
    for edition in closed:
        say(f"Edition {edition.edition} of {edition.track} is closed: later entries take no rank in it.")
    say(f"Retired {counted(len(names), 'case')}. Record that with `needleboard settle --accept REASON`.")


def encrypt(
    bundles: Annotated[list[Path] | None, typer.Argument(help="Bundle folders or ids. Default: all.")] = None,
    root: Root = HERE,
    held: Held = None,
    new_key: Annotated[
        bool,
        typer.Option("--new-key", help="Replace the key in the held folder, and encrypt to the new one."),
    ] = False,
    reown: Annotated[
        bool,
        typer.Option(
            "--reown",
            help="Encrypt results again after you have corrected an entry's organization or conditions.",
        ),
    ] = False,
) -> None:
    """Encrypt bundles' results on held cases. Maintainers also run it after changing the keys."""
    if bundles and new_key:
        misuse("new-key", "it is for every bundle, so name none")
    with transaction(root, "encrypt", once_with=(held, reown) if new_key else None) as change:
        project = load_valid_cases(root)
        if not bundles:
            raise_errors(needs_upgrade(project))
        problems: list[Problem] = []
        folders = [_stored_first(root, given) for given in bundles or ()]
        load_bundles(project, problems, folders)
        problems = [problem for problem in problems if not (reown and is_reownable(problem))]
        raise_errors(
            problems
            + [
                _outside(path)
                for path in folders
                if path.resolve().parent != (root / "submissions").resolve()
            ]
        )
        named = named_held_folder(project, held)
        if new_key or reown or held or (named and named.is_dir()):
            set_up_held(change, project, held, replace_key=new_key)
        readable = encrypt_readable(change, project, check_all=bool(bundles))
        updated = update_encrypted(change, project) if project.held_folder else []
    report(project.why_not_scored())
    say(
        f"Encrypted {counted(len(readable), 'bundle')}"
        + (f", and updated {len(updated):,}." if updated else ".")
    )
    if readable:
        say(f"Readable copies are in {root / WORK_FOLDER / 'readable'}, which git ignores.")
    if public := [name for name, was_public in readable.items() if was_public]:
        say(f"Marked as having been public, since they are in git or a revision: {', '.join(public)}.")
        say("If an entry is merged already, only a maintainer can commit this: a pull request is refused.")


def _stored_first(root: Path, given: Path) -> Path:
    """Only a stored bundle can be encrypted, so its id wins over a folder of that name here."""
    stored = root / "submissions" / given
    return stored if is_id(str(given)) and stored.is_dir() else bundle_folder(root, given)


def _outside(folder: Path) -> Problem:
    return Problem(folder, "it is not in the benchmark's submissions/ folder", "move it there")
