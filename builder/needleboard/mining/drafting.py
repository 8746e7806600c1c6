"""Mine one repository for one benchmark, in the way that the options ask for."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass

from needleboard.formats.problems import DataError, system_problem
from needleboard.formats.repositories import MiningOptions
from needleboard.maintain.starting import give_held_folder
from needleboard.public.log import say
from needleboard.store.writing.transaction import Transaction

from .batch import Batch, basis_of
from .checks.check_maker import open_check_maker
from .destination import Destination
from .drafts import Draft, Source
from .fix_miner import FixMiner
from .giveaways import is_held_already
from .history.repository import Repository
from .search import MiningResult, Request
from .snapshot_miner import SnapshotMiner
from .snapshot_retry import SnapshotRetry


@dataclass(frozen=True, slots=True)
class Outcome:
    result: MiningResult
    batch: Batch
    # Why no new snapshot was drafted, where the repository has one.
    has_snapshot: str | None


def mine_repository(
    repository: Repository,
    source: Source,
    destination: Destination,
    request: Request,
    on_progress: Callable[[str], None],
) -> Outcome:
    """It writes nothing to the benchmark."""
    options, project = request.options, destination.project
    basis = basis_of(project, source.name)
    has_snapshot = _has_snapshot(repository, source, destination, options)
    runs_tests = options.runs_tests and not request.dry_run
    result, proposals = MiningResult(), []
    if runs_tests or not has_snapshot:
        kind = SnapshotRetry if has_snapshot else SnapshotMiner if options.is_snapshot else FixMiner
        miner = kind(repository, source, destination, request, on_progress)
        tests = open_check_maker(repository, project, source.name, options, request.panel, on_progress)
        with tests if runs_tests else nullcontext() as maker:
            result = miner.mine(maker)
        if maker:
            proposed = maker.environments.proposed
            proposals = [proposed[name] for name in sorted(result.environments & proposed.keys())]
            result.notes += maker.environments.notes
    edited = [*result.retried, *result.beside_retried]
    batch = Batch(
        repository=source.name,
        basis=basis,
        runs_tests=options.runs_tests,
        drafts=list(result.drafts.values()),
        edited=[Draft(name, project.cases[name], project.truth[name]) for name in edited],
        sources=result.sources,
        proposals=proposals,
    )
    return Outcome(result, batch, has_snapshot)


def set_up_held(change: Transaction, destination: Destination, *, required: bool) -> None:
    """Open cases need no held folder, so for them it is enough to say why there is none."""
    try:
        give_held_folder(change, destination.project, destination.held)
    except (DataError, OSError) as error:
        if required:
            raise
        # With a key, the folder exists on another maintainer's machine.
        if not destination.benchmark.recipients:
            problem = error.problems[0] if isinstance(error, DataError) else system_problem(error)
            say(f"No held folder was made, which open cases do not need: {problem.redacted().cause}.")


def _has_snapshot(
    repository: Repository, source: Source, destination: Destination, options: MiningOptions
) -> str | None:
    if options.hold:
        is_held = is_held_already(repository, source, destination.project)
        return f"a second snapshot of {source.name} would give its held cases away" if is_held else None
    if options.snapshot and destination.has_open_snapshot(source.name):
        return f"{source.name} has a snapshot. To choose again, reject all its drafts"
    return None
