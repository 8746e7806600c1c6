"""Scores by category, language and facet: a heatmap for each, and a page per label."""

from needleboard.formats.fields import lowered
from needleboard.formats.metrics import ranking_metrics
from needleboard.public.model import DATE_FIXED, Board, Cell, Standing
from needleboard.public.wording import heading
from needleboard.site import addresses
from needleboard.site.parts import outcomes
from needleboard.site.parts.lead import Lead, cell_lead
from needleboard.site.parts.measures import known, measures
from needleboard.site.parts.tabs import dimensions, varied_dimensions
from needleboard.site.writer import Site, paged
from needleboard.system.parallel import chunks

_LABELS_PER_HEATMAP = 16
_ROWS_PER_PAGE = 100


def write(site: Site) -> None:
    for board in site.view.boards:
        standings = board.standings
        targets = outcomes.targets(site.view, board)
        for dimension in dimensions(board):
            cells = [
                (standing, standing.breakdowns[dimension])
                for standing in standings
                if dimension in standing.breakdowns
            ]
            _heatmaps(site, board, dimension, cells)
            by_label: dict[str, list[outcomes.TargetLink]] = {}
            for target in targets:
                by_label.setdefault(target.labels[dimension], []).append(target)
            indexed = [
                (standing, {cell.label: cell for cell in of_standing if not cell.merged})
                for standing, of_standing in cells
            ]
            for label, address in site.label_pages(board, dimension).items():
                of_label = [(standing, cells[label]) for standing, cells in indexed if label in cells]
                _label_pages(site, board, dimension, address, of_label, by_label.get(label, []))


def _heatmaps(site: Site, board: Board, dimension: str, cells: list[tuple[Standing, list[Cell]]]) -> None:
    most = max((len(row) for _, row in cells), default=0)
    parts = [
        (names, start)
        for start in range(0, most or 1, _LABELS_PER_HEATMAP)
        for names in chunks(board.headline.order, _ROWS_PER_PAGE)
    ]
    label_pages, varied = site.label_pages(board, dimension), varied_dimensions(board)
    unseen = [(standing, standing.unseen) for standing in board.standings]
    for pager, (names, start) in paged(addresses.dimension(board.id, dimension), parts):
        shown = [(standing, row[start : start + _LABELS_PER_HEATMAP]) for standing, row in cells]
        site.page(
            pager,
            "heatmap.html",
            f"By {heading(dimension).lower()}: {board.title}",
            search="Which tool is best for each kind of bug." if dimension in varied else None,
            board=board,
            dimension=dimension,
            dimensions=varied,
            same_columns=[number for number, (_, other) in enumerate(parts, 1) if other == start],
            label_pages=label_pages,
            names=names,
            tables=_with_leads(board, shown),
            unseen=_with_leads(board, unseen if dimension == DATE_FIXED else []),
        )


def _with_leads(
    board: Board, rows: list[tuple[Standing, list[Cell]]]
) -> list[tuple[Standing, list[tuple[Cell, Lead]]]]:
    return [(standing, [(cell, cell_lead(board, cell)) for cell in row]) for standing, row in rows if row]


def _label_pages(
    site: Site,
    board: Board,
    dimension: str,
    address: str,
    cells: list[tuple[Standing, Cell]],
    targets: list[outcomes.TargetLink],
) -> None:
    label = cells[0][1].label
    meanings = {lowered(name): text for name, text in site.view.benchmark.categories.items()}
    meaning = meanings.get(label) if dimension == "category" else None
    others = [
        measure
        for measure in measures(board)
        if measure.on_board and measure.key not in (ranking_metrics(board.track.task)[0], "successes")
    ]
    tables = []
    for standing, cell in cells:
        entries, successes = site.view.entries, cell.successes
        ranked = sorted(successes, key=lambda name: (bool(entries[name].unranked), -successes[name]))
        tables.append((standing, cell, cell_lead(board, cell), ranked, known(others, cell.figures.values())))
    starts = range(0, max(len(board.headline.order), len(targets), 1), _ROWS_PER_PAGE)
    for pager, start in paged(address, starts):
        site.page(
            pager,
            "label.html",
            f"{label}: {board.title}",
            search=f"The best tool by {dimension}. {meaning or ''}",
            board=board,
            dimension=dimension,
            label=label,
            meaning=meaning,
            tables=tables,
            targets=targets,
            with_entries=range(1, len(chunks(board.headline.order, _ROWS_PER_PAGE)) + 1),
            rows=slice(start, start + _ROWS_PER_PAGE),
        )
