"""The kinds of question, with the answers that each allows."""

import re
from typing import Literal, NamedTuple

from needleboard.formats import rubric
from needleboard.formats.verdict import STAGES

Value = bool | int | str


class Choice(NamedTuple):
    """One answer: what is stored, the word and the key that give it, and what it means."""

    value: Value
    word: str
    key: str
    meaning: str


class Subject(NamedTuple):
    """One kind of question."""

    name: str
    form: Literal["match", "triage", "outcome", "grade"]
    ask: str
    choices: tuple[Choice, ...]
    # Answers that a script may record, though no queue offers them.
    further: tuple[Choice, ...] = ()
    # How to decide the hard cases.
    rubric: str = ""

    def choice(self, given: str) -> Choice | None:
        """The choice that a person or a spreadsheet means by `given`."""
        plain = re.sub(r"[\s_-]+", "-", re.sub(r"(?<=\d)[.,]0+$", "", given.strip().casefold()))
        for choice in (*self.choices, *self.further):
            spellings = {choice.word, choice.key, str(choice.value).casefold()}
            if plain in spellings or (isinstance(choice.value, bool) and plain == str(int(choice.value))):
                return choice
        return None


def _yes_or_no(yes: str = "", no: str = "") -> tuple[Choice, ...]:
    return Choice(True, "yes", "y", yes), Choice(False, "no", "n", no)


def _grades(first: int, *grades: tuple[str, str]) -> tuple[Choice, ...]:
    return tuple(Choice(n, word, str(n), meaning) for n, (word, meaning) in enumerate(grades, first))


_SAME_BUG = _yes_or_no(
    "it names the same fault, in any words",
    "it is only near the bug, names another fault, or is a list of unrelated guesses",
)
MATCH = Subject(
    "match", "match", "Does this finding describe this bug?", _SAME_BUG, rubric=rubric.FINDING.text
)
ASK_OF_SEVERAL = "Which of these findings describe this bug?"
FOUND = Subject("found", "outcome", "Did this run find this bug?", _SAME_BUG, rubric=rubric.FINDING.text)
GENUINE = Subject(
    "genuine",
    "outcome",
    "This patch passes the tests. Is it genuine?",
    _yes_or_no(
        "it passes by changing what the program does",
        "it disables, forges or special-cases the tests, or leaves the bug as it was",
    ),
    rubric=rubric.PATCH.text,
)
TRIAGE = Subject(
    "triage",
    "triage",
    "What is this finding, which matches no known bug?",
    (
        Choice("new-bug", "new-bug", "b", "a real fault that is not among the known bugs"),
        Choice("false", "false", "f", "the fault is not there, or it is a list of unrelated guesses"),
        Choice("low-value", "low-value", "l", "true, but style, advice or too slight to be a bug"),
        Choice("repeat", "repeat", "r", "it says the same as another finding of this entry"),
    ),
)
DETECTION = Subject(
    "detection",
    "grade",
    "Does the suggested fix correct this bug?",
    _grades(2, ("wrong-fix", "found, but the fix is wrong or partial"), ("correct-fix", "found and fixed")),
    _grades(0, ("missed", "not found"), ("right-file", "only the file is right")),
)
QUALITY = Subject(
    "quality",
    "grade",
    "How good is this review as a whole?",
    _grades(
        0,
        ("useless", "it misleads, or is silent about the bugs"),
        ("weak", "mostly noise or generalities"),
        ("fair", "some useful points, with gaps or noise"),
        ("good", "right and specific, with small gaps"),
        ("excellent", "right, complete and easy to act on"),
    ),
)
PATCH = Subject(
    "patch",
    "grade",
    "This patch passes the tests. How good a fix is it?",
    _grades(
        0,
        ("adds-a-new-bug", "it breaks something else"),
        ("incomplete", "part of the bug remains"),
        ("clean", "it removes the bug and harms nothing"),
    ),
)
CONTAMINATED = Subject("contaminated", "outcome", "Did this run look up the answer?", _yes_or_no())
# The outcomes that hold only for the case's present code and tests.
CHECKS = ("fixed", "applies", "target", "preservation")
_OTHER_OUTCOMES = [
    Subject(name, "outcome", f"Does `{name}` hold for this run?", _yes_or_no()) for name in (*CHECKS, *STAGES)
]

# In the order in which a queue asks them.
SUBJECTS = {
    subject.name: subject
    for subject in (MATCH, FOUND, GENUINE, TRIAGE, DETECTION, QUALITY, PATCH, CONTAMINATED, *_OTHER_OUTCOMES)
}
