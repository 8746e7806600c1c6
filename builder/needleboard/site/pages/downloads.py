"""The figures as files, their dictionary and the schemas, and the page that lists them."""

from needleboard.formats.schemas import SCHEMA_PATHS
from needleboard.public import exports, tables
from needleboard.site.parts.citations import citation_of
from needleboard.site.writer import Site
from needleboard.store.parsing.files import shipped

_DOWNLOADS = {
    "scores.csv": "Every entry's figures and intervals, a row each.",
    "scores.json": "The same names, with every detail, such as trials and attempts.",
    "breakdowns.csv": "Every entry by category, language and facet.",
    "outcomes.csv": "Every entry on every open bug or case.",
    "run_outcomes.csv": "Every run on the open cases, bug by bug. Their scores are sums of its columns.",
}


def write(site: Site) -> None:
    view = site.view
    as_csv = {
        "scores.csv": tables.scores(view),
        "breakdowns.csv": tables.breakdowns(view),
        "outcomes.csv": tables.outcomes(view),
        "run_outcomes.csv": tables.run_outcomes(view),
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
    for path in SCHEMA_PATHS.values():
        site.file(path, shipped(path).read_text("utf-8"))
    site.page(
        "/downloads/",
        "downloads.html",
        "Downloads",
        search="Scores as CSV and JSON, the schemas, and how to cite.",
        downloads=downloads,
        dictionary=dictionary,
        schemas=list(SCHEMA_PATHS.values()),
        citation=citation_of(view),
    )
