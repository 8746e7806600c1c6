"""The marks that can stand beside an entry's name, and what each means."""

from needleboard.public.model import Entry

MARKS = {
    "provisional": "It is still being judged, and has no score or rank until that is done.",
    "withdrawn": "It was taken out of the ranking. Its page says why.",
    "saw the truth": "Those who built or set it up could read the answers. "
    "It takes a rank only on a board whose answers anyone can read.",
    "entered late": "It came after the secret answers were published, so it takes no rank.",
    "was public": "Its results on the cases with secret answers were once public, so others could copy them.",
    "may know the fixes": "Its model was trained on data from after most of these bugs were fixed in public.",
    "human": "People did this work, not a tool.",
}


def marks(entry: Entry) -> list[str]:
    """The keys of `MARKS` that apply to an entry."""
    submission = entry.submission
    applies = {
        "withdrawn": submission.withdrawn,
        "provisional": not (entry.settled or submission.withdrawn),
        "saw the truth": submission.truth_access or entry.barred == "saw the truth",
        "entered late": entry.barred == "entered late",
        "was public": entry.was_public,
        "may know the fixes": entry.may_know_fixes,
        "human": submission.kind == "human",
    }
    return [mark for mark, found in applies.items() if found]
