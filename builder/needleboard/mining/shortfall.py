"""How far a benchmark's held cases are from a ranking."""

from needleboard.formats.limits import MIN_HELD
from needleboard.formats.text import counted
from needleboard.scoring.stats.comparison import MIN_CASES
from needleboard.store.project import Project

NEEDS = f"A site shows held totals from {MIN_HELD} cases with bugs, and ranks from {MIN_CASES}."
_HOW = (
    "For more, run `mine --hold` on another repository. Or reject all the drafts of this one, and mine it "
    "again with a higher --limit or a lower --scope-files."
)


def shortfall(project: Project) -> list[str]:
    """A sentence for each track that has held cases, drafts included, and how to get those that it lacks."""
    tracks = project.benchmark.tracks
    counts: dict[str, int] = {}
    for name, truth in project.truth.items():
        if project.cases[name].held and not truth.excluded:
            for track in project.cases[name].tracks or tracks:
                counts[track] = counts.get(track, 0) + bool(truth.counting_bugs)
    sentences = [_sentence(track, counts[track]) for track in tracks if track in counts]
    if any(number < MIN_CASES for number in counts.values()):
        sentences.append(_HOW)
    return sentences


def _sentence(track: str, number: int) -> str:
    has = f"With its drafts, {track} has {counted(number, 'held case')} with bugs"
    if number >= MIN_CASES:
        return f"{has}: enough for a ranking."
    totals = f", and {MIN_HELD - number} more before a site shows their totals" if number < MIN_HELD else ""
    return f"{has}: it needs {MIN_CASES - number} more for a ranking{totals}."
