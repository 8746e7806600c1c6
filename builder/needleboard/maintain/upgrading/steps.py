"""The named steps of `needleboard upgrade`. Each looks at the files, so a repeated one changes nothing."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from needleboard.formats.tasks import FIX
from needleboard.formats.text import counted
from needleboard.maintain.arrivals import add_arrivals, read_in_order, save_arrivals
from needleboard.maintain.encrypting import encrypt_readable, update_encrypted
from needleboard.maintain.keys import set_up_held
from needleboard.maintain.retiring import record_closed_editions
from needleboard.maintain.revising import save_revision
from needleboard.store.cases import load_valid_cases
from needleboard.store.entries.bundles import set_aside_unusable
from needleboard.store.held.held_rows import readable_held_rows
from needleboard.store.outdated import leftover_files
from needleboard.store.project import named_held_folder
from needleboard.store.revisions import is_estimate, load_revisions
from needleboard.store.writing.transaction import Transaction

from . import init_files
from .closings import unrecorded_closings

_JUDGE_THE_REST = (
    "An entry is now provisional until a judge has read its findings and passing patches. To keep the old "
    "rules, add `judging: shortlist` to each find track and `judging: tests` to each fix track."
)
_VERIFY_AGAIN = "Run `needleboard verify --again`, since crashed tests could decide a verdict before."


@dataclass
class Upgrade:
    """Each step stages its changes in `change`, and yields a sentence for each."""

    change: Transaction
    root: Path
    held: Path | None
    # What only a maintainer can do or decide.
    to_do: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._project = load_valid_cases(self.root)
        self._revisions = load_revisions(self._project)
        self._problems, self._commits = read_in_order(self._project)

    def steps(self) -> dict[str, Callable[[], Iterator[str]]]:
        """In the order in which they must run."""
        return {
            "leftovers": self._remove_leftovers,
            "closed-editions": self._record_closed_editions,
            "arrivals": self._record_arrivals,
            "encryption": self._encrypt,
            "estimates": self._remove_estimates,
            "init-files": lambda: init_files.update_shared_files(self.change, self.root),
            "requirements": lambda: init_files.update_requirements(self.change, self.root),
            "code-owners": lambda: init_files.remove_example_owner(self.change, self.root),
        }

    def _remove_leftovers(self) -> Iterator[str]:
        leftovers = leftover_files(self._project)
        for path in leftovers:
            self.change.remove(path)
        if leftovers:
            yield f"Remove {counted(len(leftovers), 'half-written file')}, left by a command that was killed."

    def _record_closed_editions(self) -> Iterator[str]:
        if closings := unrecorded_closings(self._project, self._revisions):
            record_closed_editions(self.change, self._project, closings)
            self.to_do.append("Check `closed` in benchmark/entries.yaml: only its entries take ranks there.")
        for closed in closings:
            entries = ", ".join(closed.entries) or "no entry"
            yield f"Record that edition {closed.edition} of {closed.track} closed with {entries} in it."

    def _record_arrivals(self) -> Iterator[str]:
        """Dated today, old entries would use up their organizations' limits for another 90 days."""
        project = self._project
        first = {
            name: revision
            for revision in reversed(self._revisions)
            for name in (*revision.submissions, *revision.not_scored)
        }
        if project.arrivals_file.exists() or not first:
            return
        # The releases without arrivals also judged and verified less strictly.
        self.to_do += [_JUDGE_THE_REST, *([_VERIFY_AGAIN] if project.benchmark.tracks_for(FIX) else [])]
        add_arrivals(project, self._commits)
        for arrival in project.arrivals:
            arrival.date = first[arrival.submission].date if arrival.submission in first else arrival.date
        project.arrivals.sort(key=lambda arrival: arrival.date)
        save_arrivals(self.change, project)
        entries = counted(len(project.arrivals), "entry", "entries")
        yield f"Record {entries} in benchmark/arrivals.yaml, each on the day of its first revision."

    def _encrypt(self) -> Iterator[str]:
        project = self._project
        set_aside_unusable(project, self._problems)
        if not project.ever_held():
            return
        folder, recipients = named_held_folder(project, self.held), project.benchmark.recipients
        if self.held or (folder and folder.is_dir()):
            set_up_held(self.change, project, self.held)
        elif not recipients or any(readable_held_rows(project, one) for one in project.bundles.values()):
            self.to_do.append("Repeat this with the held folder at hand, to encrypt the held results.")
        if not project.held_folder:
            return
        if project.benchmark.recipients != recipients:
            yield "Keep a key in the held folder's key.txt, and name its public half in benchmark.yaml."
        for name, was_public in encrypt_readable(self.change, project, check_all=False).items():
            mark = ", and mark them as once public" if was_public else ""
            yield f"Encrypt the held results of {name}{mark}."
        for name in update_encrypted(self.change, project):
            yield f"Bring the encrypted results of {name} in line with its owner, the keys and retired cases."

    def _remove_estimates(self) -> Iterator[str]:
        """Release 0.1.0 froze the matcher's guess as a provisional entry's score, which no page may show."""
        for revision in self._revisions:
            guessed = [entry for board in revision.boards for entry in board.entries if is_estimate(entry)]
            for entry in guessed:
                entry.scores, entry.open_score, entry.successes = {}, None, None
            if guessed:
                save_revision(self.change, self._project, revision)
                names = ", ".join(entry.submission for entry in guessed)
                yield f"Remove from revision {revision.number} the estimated scores of {names}."
