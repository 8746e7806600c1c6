"""Run an importer and write its benchmark: all of it, valid, or nothing."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from needleboard.formats.entries import Entries
from needleboard.formats.fields import ID_REMEDY, is_id
from needleboard.formats.problems import DataError, Problem, quoted
from needleboard.maintain.importers.imported import Imported
from needleboard.maintain.scaffold import write_scaffold
from needleboard.store.changes import changing, refuse_filled
from needleboard.store.loading import load_project
from needleboard.store.saving import bundle_files, json_lines, yaml_text


def import_into(target: Path, source: Path, importer: Callable[[], Imported]) -> Imported:
    with changing(target, "import", once_with=source) as change:
        refuse_filled(target)
        folder = change.staged(target)
        imported = _read(source, importer)
        _fit_limits(imported)
        write_scaffold(change, target, imported.benchmark)
        for name, content in _files(imported):
            change.write(target / name, content)
        try:
            load_project(folder)
        except DataError as error:
            summary = Problem(source, "it does not make a valid benchmark", "nothing was written")
            moved = (
                replace(problem, file=target / Path(problem.file).relative_to(folder))
                for problem in error.problems[:10]
            )
            raise DataError(summary, *moved) from None
    return imported


def _read(source: Path, importer: Callable[[], Imported]) -> Imported:
    remedy = "correct it in the source"
    try:
        imported = importer()
    except ValidationError as error:
        first = error.errors()[0]
        what = f"{error.title.lower()}'s {'.'.join(map(str, first['loc'])) or 'fields'}"
        cause = f"{quoted(first['input'])} cannot be a {what} ({first['msg']})"
        raise DataError(Problem(source, cause, remedy)) from None
    except ValueError as error:
        raise DataError(Problem(source, str(error), remedy)) from None
    if not imported.cases:
        raise DataError(Problem(source, "it holds no cases", "check that it is the source's whole folder"))
    # Case ids become file names.
    if unsafe := [name for name in imported.cases if not is_id(name)]:
        raise DataError(
            Problem(source, f"the case id {quoted(unsafe[0])} is not safe as a file name", ID_REMEDY)
        )
    return imported


def _fit_limits(imported: Imported) -> None:
    """The source's runs had no caps, so the tracks' caps make room for them."""
    for bundle in imported.bundles.values():
        limits = imported.benchmark.tracks[bundle.submission.track].limits
        for row in bundle.rows:
            limits.findings_per_case = max(limits.findings_per_case, len(row.findings))
            limits.finding_length = max(
                [limits.finding_length, *(len(finding.description) for finding in row.findings)]
            )


def _files(imported: Imported) -> Iterator[tuple[str, str | bytes]]:
    if imported.records:
        yield "benchmark/entries.yaml", yaml_text(Entries(entries=dict(sorted(imported.records.items()))))
    for name, case in imported.cases.items():
        yield f"benchmark/cases/{name}.yaml", yaml_text(case)
        yield f"benchmark/truth/{name}.yaml", yaml_text(imported.truth[name])
        if verdicts := imported.verdicts.get(name):
            yield f"benchmark/verdicts/{name}.jsonl", json_lines(verdicts)
    for bundle in imported.bundles.values():
        for name, content in bundle_files(bundle).items():
            yield f"submissions/{bundle.id}/{name}", content
    yield from imported.files.items()
