"""Read a tool's output files and sort what they hold into runs on a track's cases."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from needleboard.formats import limits
from needleboard.formats.bundle import Status, Submission
from needleboard.formats.problems import DataError, Problem, as_private, has_errors, quoted
from needleboard.store.entries.rows import RunId
from needleboard.store.parsing.files import read_text, read_verbatim
from needleboard.store.project import Project
from needleboard.store.writing.transaction import work_folder
from needleboard.system.patches import parse_diff
from needleboard.system.process import as_text

from .extracting import Extractor, Prose
from .output_files import LOG, PATCHES, CaseNames, OutputFile, find_files, numbers_in
from .readers.output import STILL_UNREAD, Place, ToolOutput
from .readers.reading import Format, read_output, read_runs
from .readers.review_comments import read_comments
from .readers.run_facts import RunKey

_MOST_ERRORS = 20


@dataclass(frozen=True, slots=True)
class Choices:
    """The options of `bundle` that tell what the files cannot say for themselves."""

    case: str | None = None
    checkout: str | None = None
    author: str | None = None
    merge: bool = False
    empty_is_clean: bool = False
    # The status given to cases without output. With None, they get no row.
    missing: Status | None = None
    form: Format = None


@dataclass(slots=True)
class Gathered:
    """One run's output, from one file or several."""

    at: Place
    output: ToolOutput = field(default_factory=ToolOutput)
    patch: bytes | None = None
    # Where its findings were read. Findings from a second place are another run's, unless --merge is given.
    read_at: Place | None = None
    has_record: bool = False
    # Whether its files hold anything but GitHub's lists of comments, of which a run has three.
    has_report: bool = False


class Gatherer:
    """Collects `runs`, with errors and everything that it leaves out in `problems`."""

    def __init__(self, project: Project, submission: Submission, choices: Choices) -> None:
        self.runs: dict[RunId, Gathered] = {}
        self.problems: list[Problem] = []
        self.has_unread = False
        self.cases = project.cases_of(submission.track, submission.edition)
        self.project, self.submission, self._choices = project, submission, choices
        self._held = {name for name, case in self.cases.items() if case.held}
        self.track = project.track(submission.track, submission.edition)
        self._names = CaseNames(self.cases, project.cases, choices.case)

    def read(self, inputs: list[Path]) -> None:
        files = find_files(inputs, self.problems)
        for file in files:
            try:
                if file.may_be_a_note and (cause := self._why_a_note(file)):
                    self._skip(Place(file.path), cause)
                else:
                    self._read_file(
                        file.path, file.names, is_log=file.path.suffix.lower() == LOG and len(files) > 1
                    )
            except DataError as error:
                self.problems += error.problems

    def _why_a_note(self, file: OutputFile) -> str | None:
        """Why a text file in a folder is taken for a note, or None if it is a tool's output."""
        if not (case := self._names.of_file(file.names)):
            return "its name is not that of a case"
        read_from = (
            run.read_at.file for (name, _, _), run in self.runs.items() if name == case and run.read_at
        )
        if (
            file.path.suffix.lower() != LOG
            and not self._choices.merge
            and (data := file.data_beside(read_from))
        ):
            return f"{quoted(data.name)} is this case's output"
        return None

    def add(self, run: RunId, output: ToolOutput, at: Place, patch: bytes | None = None) -> None:
        """Take a whole run that was read elsewhere."""
        case = self._names.of_run(run[0], at, [])
        key = RunKey(case, run[1], run[2], at)
        with self.about(case):
            self._add(case, key, output, at, [])
            if patch and (gathered := self.runs.get((case, run[1], run[2]))):
                self._set_patch(gathered, patch, at)

    def finish(self, first: Path, extractor: Extractor) -> None:
        self._for_each_run(self._complete)
        authors = sorted(set().union(*(run.output.authors for run in self.runs.values())))
        if len(authors) > 1:
            cause = f"the comments are by {', '.join(map(quoted, authors[:10]))}"
            self.problems.append(Problem(first, cause, "name the tool's account with --author"))
        if not has_errors(self.problems):
            unread = [run.output for run in self.runs.values() if run.output.is_unread]
            extractor.split(map(_for_model, unread), work_folder(self.project.root))
            self._for_each_run(lambda _case, run: self._resolve_unread(run, extractor))
        if not self.runs and not has_errors(self.problems):
            self.problems.append(Problem(first, "it holds no output on this track's cases", "check the path"))
        if status := self._choices.missing:
            for trial in {trial for _, trial, _ in self.runs}:
                for case in self.cases:
                    self.runs.setdefault((case, trial, 1), Gathered(Place(first), ToolOutput(status=status)))

    def _for_each_run(self, step: Callable[[str, Gathered], None]) -> None:
        for (case, _, _), run in self.runs.items():
            known = len(run.output.skipped)
            try:
                with self.about(case):
                    step(case, run)
                    self.problems += run.output.skipped[known:]
            except DataError as error:
                self.problems += error.problems

    def _complete(self, case: str, run: Gathered) -> None:
        """Finish the reading that needs all of a run's files, such as that of its comments."""
        output = run.output
        if output.comments:
            diff = self.project.diff(case)
            content = read_verbatim(diff, limits.DATA_FILE_BYTES) if diff and diff.is_file() else b""
            changed = parse_diff(as_text(content))
            paths = [file.path for file in changed] if changed else self.cases[case].scope
            choices = self._choices
            read_comments(
                output.comments, output, choices.author, silence_is_clean=choices.empty_is_clean, paths=paths
            )
        if not (run.read_at or run.patch) and output.log:
            output.fail(run.at, "the run has a log and no output")
        if checkout := self._choices.checkout:
            output.leave_checkout(Path(checkout.replace("{case}", case)))

    def _resolve_unread(self, run: Gathered, extractor: Extractor) -> None:
        """Decide what comes of the part of a run's output that no reader accounts for."""
        if not (output := run.output).is_unread:
            return
        prose, problem = _for_model(output), output.unread[0].problem
        optional = self.track.task.takes_patches and bool(run.patch or prose.text)
        read = extractor.resolve(prose, problem.cause, run.at, optional=optional)
        if read.unread:
            self.has_unread = True
            raise DataError(replace(problem, cause=read.unread[0].problem.cause))
        output.absorb(read)
        if extractor.has_read(prose):
            output.log = output.log or prose.text
            if problem.remedy != STILL_UNREAD:
                output.skipped.append(
                    replace(problem, remedy="a model has read it instead", severity="warning")
                )
        elif optional:
            output.skip(run.at, "its text holds no findings that can be read", "the text is left out")

    def _skip(self, at: Place, cause: str) -> None:
        self.problems.append(at.problem(cause, "skipped", "warning"))

    @contextmanager
    def about(self, case: str | None) -> Iterator[None]:
        """Mark the problems found in this block as private, if the case is held or could be."""
        private = case in self._held if case else bool(self._held)
        known = len(self.problems)
        try:
            yield
        except DataError as error:
            raise DataError(*as_private(error.problems) if private else error.problems) from None
        finally:
            if private:
                self.problems[known:] = as_private(self.problems[known:])

    def _read_file(self, path: Path, names: list[str], *, is_log: bool) -> None:
        at = Place(path)
        if path.suffix.lower() in PATCHES:
            case = self._names.of_run(None, at, names)
            with self.about(case):
                if run := self._run(case, RunKey(), at, names):
                    self._set_patch(run, read_verbatim(path, limits.PATCH_BYTES), at)
            return
        if is_log:
            if run := self._run(self._names.of_run(None, at, names), RunKey(), at, names):
                run.output.absorb(ToolOutput(log=as_text(read_verbatim(path, limits.DATA_FILE_BYTES))))
            return
        self._read_output(path, names)

    def _read_output(self, path: Path, names: list[str]) -> None:
        at = Place(path)
        text = read_text(path, limits.DATA_FILE_BYTES)
        with self.about(named := self._names.of_file(names)):
            try:
                reader = read_runs(text, path, self._names.named, self._choices.form)
            except DataError:
                # A file about several cases is not one run's answer.
                if (
                    not named
                    or self.track.task.takes_patches
                    or re.search(r'(?i)\b(case|(case|instance|task)[ _]?id)"? ?[:,;\t]', text)
                ):
                    raise
                self._add(named, RunKey(), read_output(text, path, form=self._choices.form), at, names)
                return
        if not reader.runs:
            empty = reader.runs[RunKey()] = ToolOutput()
            reader.places[RunKey()] = at
            if not self._choices.empty_is_clean:
                empty.fail(at, "it is empty, as after a crash (--empty-is-clean says that it found nothing)")
        errors = 0
        names_cases = any(key.case for key in reader.runs)
        for key, output in reader.runs.items():
            if names_cases and not (
                key.case or output.findings or output.patch or output.comments or output.unread
            ):
                with self.about(None):
                    self._report_outside_runs(output, reader.places[key])
                continue
            try:
                # A finding without a case, among others that name theirs, is not placed by the file's name.
                stray = names_cases and not (key.case or self._choices.case)
                place, named_by = reader.places[key], [] if stray else names
                with self.about(case := self._names.of_run(key.case, place, named_by)):
                    self._add(case, key, output, place, named_by)
            except DataError as error:
                self.problems += error.problems
                if (errors := errors + 1) >= _MOST_ERRORS:
                    return

    def _report_outside_runs(self, output: ToolOutput, at: Place) -> None:
        """Report what a file says outside its runs, since that belongs to no case."""
        if output.status != "ok":
            raise at.refuse(
                "a failure is reported, but for no case", "give each failed case its own `status`"
            )
        self.problems += output.skipped
        if output.cost_usd is not None or output.seconds is not None:
            self._skip(at, "this cost or time is of no one case")

    def _add(self, case: str, key: RunKey, output: ToolOutput, at: Place, names: list[str]) -> None:
        if (run := self._run(case, key, at, names)) is None:
            return
        again = run.read_at and (run.read_at.file != at.file or (run.has_record and key.record))
        is_report = not output.comments and bool(
            output.findings
            or output.unread
            or output.log
            or key.record
            or output.status != "ok"
            or output.cost_usd
        )
        if again and (is_report or run.has_report) and not self._choices.merge:
            remedy = "number repeats with `trial` or folders such as trial-2, or join parts with --merge"
            raise at.refuse(f"a second run on the same case; the first is in {run.read_at}", remedy)
        run.read_at, run.has_record = at, run.has_record or bool(key.record)
        run.has_report |= is_report
        self.problems += output.skipped
        if output.patch:
            self._set_patch(run, _patch_bytes(output.patch, at), at)
        run.output.absorb(output)

    def _set_patch(self, run: Gathered, patch: bytes, at: Place) -> None:
        if not self.track.task.takes_patches:
            self._skip(at, "a patch, which a find track does not take")
        elif run.patch not in (None, patch):
            raise at.refuse("a second patch for the same run", "number them with `trial` or `attempt`")
        else:
            run.patch = patch

    def _run(self, case: str, key: RunKey, at: Place, names: list[str]) -> Gathered | None:
        """The run that a record belongs to, or None if its case is on another track."""
        if case not in self.cases:
            self._skip(at, f"case {quoted(case)} is not in this track and edition")
            return None
        numbers = numbers_in(names, case)
        run = (case, key.trial or numbers.get("trial", 1), key.attempt or numbers.get("attempt", 1))
        if 0 in run:
            raise at.refuse("its path names trial or attempt 0", "number them from 1")
        return self.runs.setdefault(run, Gathered(at))


def _for_model(output: ToolOutput) -> Prose:
    return Prose.of(output.prose, output.findings, finished=output.finished)


def _patch_bytes(patch: str, at: Place) -> bytes:
    """The diff that a `patch` field holds, or that it names by a path from the file's folder."""
    if "\n" in patch:
        return patch.encode()
    folder = at.file.resolve().parent
    path = None if "\0" in patch or len(patch) > 1000 else (folder / patch).resolve()
    if not (path and path.is_relative_to(folder) and path.is_file()):
        raise at.refuse(f"the patch {quoted(patch)} is neither a diff nor a file in this folder", "give one")
    return read_verbatim(path, limits.PATCH_BYTES)
