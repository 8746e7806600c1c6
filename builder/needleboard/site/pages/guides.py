"""The method, verifier reliability, the downloads and the 404 page."""

from needleboard.formats.schemas import schema_files
from needleboard.public import exports, tables
from needleboard.site.measures import known, measures
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

from . import submitting
from .errata import citation_of

_CASES_PER_PAGE = 200
_DOWNLOADS = {
    "scores.csv": "Every entry's figures and intervals, a row each.",
    "scores.json": "The same names, with every detail, such as trials and attempts.",
    "breakdowns.csv": "Every entry by category, language and facet.",
    "outcomes.csv": "Every entry on every open bug or case.",
}


def write(site: Site) -> None:
    view = site.view
    used = {
        measure.title: measure.explanation
        for board in view.boards
        for measure in known(
            measures(board), [*board.headline.figures.values(), *board.open.figures.values()]
        )
    }
    summary = (
        "How scores, intervals and ranks are made; the judges, their agreement, the limits and the credits."
    )
    site.page("/method/", "method.html", "Method", search=summary, measures=used)
    if view.reliability:
        rows = [
            (track, *case)
            for track, reliability in view.reliability.items()
            for case in reliability.open_cases.items()
        ]
        for pager, some in paged("/method/verifier/", chunks(rows, _CASES_PER_PAGE)):
            summary = "Whether the tests fail on the buggy code and pass on the human fix."
            site.page(pager, "verifier.html", "Verifier reliability", search=summary, rows=some)
    submitting.write(site)
    _write_downloads(site)
    not_found = "not_found.html" if site.view.benchmark.url else "not_found_plain.html"
    site.page("/404.html", not_found, "Page not found")


def _write_downloads(site: Site) -> None:
    view, schemas = site.view, schema_files()
    as_csv = {
        "scores.csv": tables.scores(view),
        "breakdowns.csv": tables.breakdowns(view),
        "outcomes.csv": tables.outcomes(view),
    }
    texts = {name: table.csv() for name, table in as_csv.items()} | {"scores.json": exports.scores_json(view)}
    downloads = []
    for name, explanation in _DOWNLOADS.items():
        content = texts[name].encode(errors="replace")
        site.file(f"/downloads/{name}", content)
        downloads.append((name, explanation, len(content)))
    dictionary = {
        name: {column: meaning for column, (_, meaning) in table.columns.items()}
        for name, table in as_csv.items()
    }
    site.json("/downloads/dictionary.json", dictionary)
    for path, text in schemas.items():
        site.file(path, text)
    site.page(
        "/downloads/",
        "downloads.html",
        "Downloads",
        search="Scores as CSV and JSON, the schemas, and how to cite.",
        downloads=downloads,
        dictionary=dictionary,
        schemas=list(schemas),
        citation=citation_of(view),
    )
