"""The shortlist and the matcher's own answer, from a finding and its case's bugs alone."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import numpy as np

from needleboard.formats.bundle import Finding
from needleboard.matching.arrays import Flags, Floats, Ints

from .model import FITTED, Assessment, Constants, KnownBug, logistic
from .paths import mention
from .places import Place, locate
from .terms import Terms, cut, overlap

# A finding counts as at least this many words, so that one lucky word is not a match.
_FEWEST_WORDS = 6
# A finding and a bug of at least these many words, and less alike than this, are about different things.
_TELLING_FINDING, _TELLING_BUG, _UNLIKE = 8, 4, 0.1
# What a finding loses on one bug for each unit of log-odds by which it fits another better.
_RIVALRY = 2


class _Rule(NamedTuple):
    """What a place does to the chance that the words give. These are policy, not fitted."""

    log_odds: float = 0.0
    scale: float = 1.0
    least: float = 0.0
    if_plausible: float = 0.0
    if_undescribed: float = 0.0


_RULES = {
    Place.UNKNOWN: _Rule(),
    Place.OTHER_FILE: _Rule(scale=0.45),
    Place.VAGUE: _Rule(),
    Place.FAR: _Rule(log_odds=-2),
    Place.AROUND: _Rule(log_odds=1, least=0.1),
    Place.NEAR: _Rule(log_odds=2, least=0.2, if_undescribed=0.55),
    Place.ON: _Rule(log_odds=3, least=0.3, if_plausible=0.6, if_undescribed=0.6),
}
_RULE_COLUMNS = np.array([_RULES[place] for place in Place]).T.copy()
_CAN_BE_ACCEPTED = np.array([_RULES[place].scale >= 0.5 for place in Place])


def assess(
    reports: Sequence[Finding],
    known_bugs: Sequence[KnownBug],
    *,
    tolerance: int,
    files: Callable[[], Collection[str]],
    constants: Constants = FITTED,
    judged: Sequence[bool] = (),
    shortlist: bool = True,
) -> Assessment:
    """Compare each finding of a case with each of its bugs.

    A row depends only on that finding and on the set of bugs. `files` gives the case's other known files,
    and is called at most once, when a path has the name of a bug's file but is not spelled like it.

    Comparing words is most of the work, so it is skipped where it cannot change a score: for a finding
    that is already `judged` and, unless the `shortlist` is wanted, for one that is in no bug's file.
    """
    places = locate(reports, known_bugs, tolerance, files)
    listed, chance = np.zeros(places.shape, bool), np.zeros(places.shape)
    wanted = (_CAN_BE_ACCEPTED[places] | shortlist).any(axis=1)
    rows = (wanted & ~np.array(judged or False)).nonzero()[0]
    if len(rows):
        unjudged = [reports[row] for row in rows.tolist()]
        listed[rows], chance[rows] = _by_words(unjudged, known_bugs, places[rows], constants)
    return Assessment(listed, listed & (chance >= 0.5), chance, places >= Place.VAGUE.value)


def _by_words(
    reports: Sequence[Finding], known_bugs: Sequence[KnownBug], places: Ints, constants: Constants
) -> tuple[Flags, Floats]:
    """Whether each pair is listed, and its chance."""
    found, bugs = read(reports, known_bugs)
    alike = likeness(found, bugs)
    undescribed = bugs.sizes() == 0
    log_odds, scale, least, if_plausible, if_undescribed = _RULE_COLUMNS.take(places, axis=1)
    same_file = places >= Place.VAGUE.value

    # A remark on naming shares the identifiers of the lines that it is on, so being there proves nothing.
    other_topic = (found.topics()[:, None] & ~bugs.topics()) != 0
    log_odds[other_topic & (log_odds > 0)] = 0
    bias, slope = constants.words
    log_odds += bias + slope * np.sqrt(alike)
    # Bugs are often worded alike, and finding one of them must not earn the others.
    best = log_odds.max(axis=1, keepdims=True, where=scale == 1, initial=-np.inf)
    log_odds -= _RIVALRY * np.maximum(best - log_odds, 0)
    chance = np.maximum(scale * logistic(log_odds), least)

    # A finding on a bug's lines is accepted for its place alone, unless its words point elsewhere.
    # That can earn it only one bug: the one that it fits best.
    by_place = np.where(
        undescribed, if_undescribed, if_plausible * ~(other_topic | _unlike(alike, found, bugs))
    )
    chance = np.where(by_place == np.maximum(by_place, chance).max(axis=1, keepdims=True), by_place, chance)

    listed = (alike >= np.where(same_file, 0.5, 1) * constants.shortlist) | (places >= Place.AROUND.value)
    for column in undescribed.nonzero()[0].tolist():
        rows = np.isin(places[:, column], (Place.UNKNOWN, Place.VAGUE)).nonzero()[0]
        texts = [reports[row].description for row in rows.tolist()]
        listed[rows, column] = mention(texts, (span.file for span in known_bugs[column].spans))
    return listed, chance


def read(reports: Sequence[Finding], known_bugs: Sequence[KnownBug]) -> tuple[Terms, Terms]:
    """The terms of the findings and of the bugs."""
    terms = cut(
        [report.description for report in reports] + [known_bug.description for known_bug in known_bugs]
    )
    return terms.between(0, len(reports)), terms.between(len(reports), terms.texts)


def likeness(found: Terms, bugs: Terms) -> Floats:
    """The cosine of each finding and bug, in which a term that several of the bugs use counts for less."""
    users = bugs.key.searchsorted(bugs.key, side="right") - bugs.key.searchsorted(bugs.key)
    shared = overlap(found, bugs._replace(weight=bugs.weight / np.sqrt(users)))
    sizes = np.maximum(found.sizes(), _FEWEST_WORDS)[:, None] * np.maximum(bugs.sizes(), 1)
    cosine: Floats = shared / np.sqrt(sizes)
    return cosine


def _unlike(alike: Floats, found: Terms, bugs: Terms) -> Flags:
    """Pairs that say enough, and share little enough, to be about different things."""
    return (alike < _UNLIKE) & (found.sizes()[:, None] >= _TELLING_FINDING) & (bugs.sizes() >= _TELLING_BUG)
