"""Estimates of pending pairs, from the verdicts on like findings for the same bug."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from needleboard.formats.bundle import Finding
from needleboard.formats.paths import clean_path
from needleboard.matching.arrays import Flags, Floats

from .model import FITTED, Assessment, Constants, logistic
from .terms import cut, overlap

# Of each answer on each bug, only this many are consulted, so that time grows linearly with the findings.
_MOST_EXAMPLES = 60
# However sure the words are, a few verdicts can outweigh them.
_SUREST = 0.98
# The same words about another place are weaker evidence.
_SAME_PLACE_LINES, _ELSEWHERE = 10, 0.5
# From this cosine up, a judged finding is nearly a copy, and its verdict takes over.
_COPY = 0.85


def estimate(
    reports: Sequence[Finding],
    assessment: Assessment,
    known: NDArray[np.int8],
    *,
    constants: Constants = FITTED,
) -> Floats:
    """The chance of each pair, given the verdicts so far: 1 confirmed, 0 rejected, -1 none.

    A judged pair gets its verdict. An unlisted pair, or one whose bug has no verdict, keeps its chance.
    """
    chance = np.where(known < 0, assessment.chance, known)
    asked, signs, copies = evidence(reports, assessment, known)
    learned = logistic(prior(chance[asked]) + (signs * constants.verdicts).sum(axis=1))
    confirmed, rejected = copies.T
    chance[asked] = (learned + confirmed) / (1 + confirmed + rejected)
    return chance


def prior(chance: Floats) -> Floats:
    """The log-odds that verdicts start from."""
    chance = chance.clip(1 - _SUREST, _SUREST)
    return np.log(chance / (1 - chance))


def evidence(
    reports: Sequence[Finding], assessment: Assessment, known: NDArray[np.int8]
) -> tuple[Flags, Floats, Floats]:
    """The pairs that verdicts bear on, and two tables with a row for each.

    The first holds its closeness to confirmed findings, its closeness to rejected ones, and whether the bug
    has a confirmed finding at all. The second holds the votes of its confirmed and rejected near copies.
    """
    confirmed, rejected = known == 1, (known == 0) & assessment.listed
    asked = assessment.listed & (known < 0) & (confirmed | rejected).any(axis=0)
    if not asked.any():
        return asked, np.zeros((0, 3)), np.zeros((0, 2))

    answers = np.hstack((confirmed, rejected))
    judged = _examples(reports, answers, np.hstack((assessment.chance, assessment.chance)))
    examples = np.flatnonzero(judged.any(axis=1))
    pending = np.flatnonzero(asked.any(axis=1))
    cosine = _cosines([reports[row] for row in pending.tolist()], [reports[row] for row in examples.tolist()])

    def summed(votes: Floats) -> Floats:
        # Whole numbers add up exactly, so the order of the findings cannot show in the last digit.
        sums = (votes * 2**20).round() @ judged[examples] / 2**20
        return np.asarray(sums.reshape(len(pending), 2, -1).transpose(0, 2, 1)[asked[pending]])

    closeness = np.log1p(summed(27 * cosine * cosine * cosine))
    copies = summed(20 * np.square(np.maximum(cosine - _COPY, 0) / (1 - _COPY)))
    found = confirmed.any(axis=0)[asked.nonzero()[1]]
    return asked, np.column_stack((closeness, found)), copies


def _examples(reports: Sequence[Finding], answers: Flags, chance: Floats) -> Flags:
    """`answers`, with each crowded column cut down to its likeliest findings."""
    kept = answers.copy()
    for column in np.flatnonzero(answers.sum(axis=0) > _MOST_EXAMPLES):
        rows = answers[:, column].nonzero()[0]
        ranked = sorted(
            (-likely, reports[row].description, reports[row].file or "", reports[row].line or 0, row)
            for row, likely in zip(rows.tolist(), chance[rows, column].tolist(), strict=True)
        )
        kept[[row for *_, row in ranked[_MOST_EXAMPLES:]], column] = False
    return kept


def _cosines(pending: list[Finding], examples: list[Finding]) -> Floats:
    """How alike each pending finding is to each judged one, in words and place."""
    reports, split = pending + examples, len(pending)
    terms = cut([report.description for report in reports])
    lengths = np.sqrt(np.maximum(terms.sizes(), 1))
    cosine = overlap(terms.between(0, split), terms.between(split, len(reports)))
    cosine /= lengths[:split, None] * lengths[split:]

    # NaN, for an unknown file or line, is never apart from anything.
    numbers: dict[str, int] = {}
    names = [report.file and clean_path(report.file).rpartition("/")[2] for report in reports]
    file = np.array([numbers.setdefault(name, len(numbers)) if name else np.nan for name in names])
    line = np.array([min(report.line, 2**53) if report.line else np.nan for report in reports], np.float64)
    apart = abs(file[:split, None] - file[split:]) > 0
    apart |= abs(line[:split, None] - line[split:]) > _SAME_PLACE_LINES
    return np.where(apart, cosine * _ELSEWHERE, cosine)
