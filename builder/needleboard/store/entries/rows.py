"""Read a bundle's `results.jsonl` and check it against its track."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Mapping
from functools import partial
from itertools import compress
from pathlib import Path
from typing import TypeVar

from needleboard.formats import limits
from needleboard.formats.benchmark import Track
from needleboard.formats.bundle import PackedRows, Row, distinct
from needleboard.formats.encrypted import HeldPart
from needleboard.formats.paths import is_contrived
from needleboard.formats.problems import DataError, Problem, quoted, refusal, suggest
from needleboard.store.parsing.document import Document
from needleboard.store.parsing.files import read_text, read_verbatim
from needleboard.store.parsing.json_file import parse_json_lines
from needleboard.store.parsing.parse import parse
from needleboard.store.project import Project
from needleboard.system.parallel import in_parallel
from needleboard.system.patches import NOT_A_DIFF, is_diff

B = TypeVar("B")
T = TypeVar("T")
RunId = tuple[str, int, int]
# A shorter path cannot hold up a build. Not checking those saves a twelfth of one.
_SHORT_PATH = 80
_NAMED_CASES = 5


def each_bundle(project: Project, bundles: Mapping[str, B], read: Callable[[str, B], T]) -> dict[str, T]:
    """Read bundles, or their folders, in parallel."""
    jobs = [partial(read, name, bundle) for name, bundle in bundles.items()]
    return dict(zip(bundles, in_parallel(jobs, small=project.is_small(len(jobs))), strict=True))


class RowReader:
    """Collects one bundle's rows, patches and logs. Without a known track it checks what it still can."""

    def __init__(
        self,
        project: Project,
        path: Path,
        track: str | None,
        edition: int,
        problems: list[Problem],
    ) -> None:
        self.project = project
        self.path = path
        self.track = project.track(track, edition) if track else None
        self.cases = project.cases_of(track, edition) if track else project.cases
        self.problems = problems
        self.rows: list[Row] = []
        self.patches: dict[str, bytes] = {}
        self.logs: dict[str, bytes] = {}
        # Each case's lines as they were written. A manifest's digests are made from these.
        self.texts: dict[str, list[str]] = {}
        # Each row's own line or, if that had to be corrected, the row as JSON.
        self._as_json: list[str] = []
        self._spelling = {name.casefold(): name for name in (*project.cases, *project.unreadable)}
        self._lines: dict[RunId, int] = {}

    def read(self, expected: Collection[str], trials: int = 0, part: HeldPart | None = None) -> None:
        """Read the file, or a decrypted part. Each expected case needs a row in each of at least `trials`."""
        self._part = part
        try:
            text = part.results if part else read_text(self.path, limits.DATA_FILE_BYTES)
            for document in parse_json_lines(text, self.path, self.problems):
                self._add(document)
                if len(self._lines) > limits.BUNDLE_RUNS:
                    cause = f"more than the limit of {limits.BUNDLE_RUNS:,} rows"
                    raise refusal(self.path, cause, "send fewer trials or attempts", document.line)
        except DataError as error:
            self.problems.extend(error.problems)
            return
        used = {trial for _, trial, _ in self._lines}.union(range(1, trials + 1))
        self._check_numbering(used)
        if self.track:
            self._check_repeats(self.track)
            self._check_coverage(expected, len(used) or 1)

    def _add(self, document: Document) -> None:
        row = parse(Row, document, self.problems)
        case = self._case_of(document)
        if case is None:
            return
        trial, attempt = (row.trial, row.attempt) if row else (document.get("trial"), document.get("attempt"))
        run = (case, trial if isinstance(trial, int) else 1, attempt if isinstance(attempt, int) else 1)
        if (first := self._lines.setdefault(run, document.line)) != document.line:
            cause = f"two rows for case {quoted(case)}, on lines {first} and {document.line}"
            self.problems.append(
                document.problem(("case",), cause, "merge them, or number them with `trial`")
            )
        if row is None:
            return
        if row.case != case:
            row.case, document.respelled = case, True
        if self.track:
            self._check_findings(row, self.track, document)
            self._check_budget(row, self.track, document)
            if row.patch or row.log:
                self._read_files(row, self.track, document)
        self.rows.append(row)
        self.texts.setdefault(case, []).append(document.text)
        self._as_json.append(
            row.model_dump_json(exclude_defaults=True) if document.respelled else document.text
        )

    def packed(self, without: Container[str] = ()) -> PackedRows:
        """The rows, less those on some cases."""
        kept = [row.case not in without for row in self.rows]
        return PackedRows.of(list(compress(self.rows, kept)), compress(self._as_json, kept))

    def _case_of(self, document: Document) -> str | None:
        given = document.get("case")
        if not isinstance(given, str):
            return None
        case = self._spelling.get(given.strip().casefold())
        if case in self.cases or case in self.project.unreadable:
            return case
        if case:
            cause, remedy = (
                f"case {quoted(case)} is not in this track and edition",
                "remove the row, or check `edition`",
            )
        else:
            cause = f"unknown case {quoted(given)}"
            remedy = suggest(given, self.cases, "use the name of a file in benchmark/cases")
        self.problems.append(document.problem(("case",), cause, remedy))
        return None

    def _check_findings(self, row: Row, track: Track, document: Document) -> None:
        most, longest = track.limits.findings_per_case, track.limits.finding_length
        if len(row.findings) > most and (count := len(distinct(row.findings))) > most:
            cause = f"{count} distinct findings, and this track allows {most} a case"
            self.problems.append(
                document.problem(("findings",), cause, "keep those that the tool is surest of")
            )
        for index, finding in enumerate(row.findings):
            if len(finding.description) > longest:
                cause = f"{len(finding.description):,} characters, and this track allows {longest:,}"
                self.problems.append(
                    document.problem(("findings", index, "description"), cause, "shorten it")
                )
            if finding.file and len(finding.file) > _SHORT_PATH and is_contrived(finding.file):
                cause, remedy = (
                    "it is padded with dots, slashes and spaces",
                    "give the path from the code's root",
                )
                self.problems.append(document.problem(("findings", index, "file"), cause, remedy))
            if finding.end_line and (not finding.line or finding.end_line < finding.line):
                cause, remedy = "`end_line` needs a `line` at or before it", "give the first line as `line`"
                self.problems.append(document.problem(("findings", index, "end_line"), cause, remedy))

    def _check_budget(self, row: Row, track: Track, document: Document) -> None:
        budgets = (
            ("cost_usd", row.cost_usd, track.limits.cost_usd),
            ("seconds", row.seconds, track.limits.seconds),
        )
        for field, used, allowed in budgets:
            if allowed is None or row.status != "ok":
                continue
            if used is None:
                self.problems.append(
                    document.problem((field,), f"this track limits it to {allowed:g}", "state it")
                )
            elif used > allowed:
                cause = f"{used:g} is over the track's limit of {allowed:g}"
                self.problems.append(document.problem((field,), cause, "the run counts as a miss", "warning"))

    def _read_files(self, row: Row, track: Track, document: Document) -> None:
        if row.patch and not track.task.takes_patches:
            remedy = "remove it, or use a finding's `suggested_fix`"
            self.problems.append(document.problem(("patch",), "a find track takes no patches", remedy))
            return
        for field, name, files, limit in (
            ("patch", row.patch, self.patches, limits.PATCH_BYTES),
            ("log", row.log, self.logs, limits.LOG_BYTES),
        ):
            try:
                if name and name not in files:
                    files[name] = content = self._file(name, limit)
                    # No error, since a tool may well have answered with something else.
                    if field == "patch" and content.strip() and not is_diff(content):
                        self.problems.append(document.problem((field,), *NOT_A_DIFF, "warning"))
            except DataError as error:
                (problem,) = error.problems
                cause = f"{quoted(name)}: {problem.cause}"
                self.problems.append(document.problem((field,), cause, problem.remedy))

    def _file(self, name: str, limit: int) -> bytes:
        if self._part is None:
            return read_verbatim(self.path.parent / name.replace("\\", "/"), limit)
        content = self._part.patches.get(name, self._part.logs.get(name))
        if content is None or len(content) > limit:
            raise refusal(self.path, "it is missing or too large", "make the bundle again")
        return content

    def _check_numbering(self, used: set[int]) -> None:
        if gap := sorted(set(range(1, min(max(used, default=0), 1000) + 1)) - used):
            cause = f"trial {gap[0]} has no rows, but a later trial has"
            self.problems.append(
                Problem(self.path, cause, "number the trials from 1, without gaps", field="trial")
            )
        gaps = [
            (attempt, line)
            for (case, trial, attempt), line in self._lines.items()
            if attempt > 1 and (case, trial, attempt - 1) not in self._lines
        ]
        for attempt, line in gaps[: limits.PROBLEMS_PER_FILE]:
            cause = f"attempt {attempt} has no attempt {attempt - 1}"
            self.problems.append(Problem(self.path, cause, "include every attempt", line, "attempt"))

    def _check_repeats(self, track: Track) -> None:
        by_default = limits.HELD_TRIALS if any(case.held for case in self.cases.values()) else None
        for place, field, most in (
            (1, "trial", track.limits.trials or by_default),
            (2, "attempt", track.limits.attempts),
        ):
            if most and (
                line := next((line for run, line in self._lines.items() if int(run[place]) > most), None)
            ):
                cause = f"this track allows {most} {field}s"
                self.problems.append(Problem(self.path, cause, f"keep the first {most}", line, field))

    def _check_coverage(self, expected: Collection[str], trials: int) -> None:
        answered = Counter(case for case, _, attempt in self._lines if attempt == 1)
        missing = [name for name in expected if answered[name] < trials]
        where = " in some trial" if trials > 1 else ""
        if held := [name for name in missing if self.cases[name].held]:
            remedy = 'every held case needs one; write a failed run as `"status": "error"`'
            self.problems.append(Problem(self.path, f"no row{where} for held {_listed(held)}", remedy))
        if others := [name for name in missing if not self.cases[name].held]:
            remedy = "a missing case counts as a miss"
            self.problems.append(
                Problem(self.path, f"no row{where} for {_listed(others)}", remedy, severity="warning")
            )


def _listed(cases: list[str]) -> str:
    more = f" and {len(cases) - _NAMED_CASES} more" if len(cases) > _NAMED_CASES else ""
    return f"case{'s' if len(cases) > 1 else ''} {', '.join(map(quoted, cases[:_NAMED_CASES]))}{more}"
