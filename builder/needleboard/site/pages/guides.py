"""The method, verifier reliability and the 404 page. The Submit and Downloads pages share their job."""

from needleboard.formats import rubric
from needleboard.site.parts.measures import known, measures
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

from . import downloads, submitting

_CASES_PER_PAGE = 200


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
    site.page("/method/", "method.html", "Method", search=summary, measures=used, rubric=rubric)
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
    downloads.write(site)
    not_found = "not_found.html" if site.view.benchmark.url else "not_found_plain.html"
    site.page("/404.html", not_found, "Page not found")
