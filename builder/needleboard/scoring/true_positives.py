"""The columns behind the reviewed true-positive rate, from a sample of each entry's false findings."""

import numpy as np

from needleboard.formats.verdict import finding_name
from needleboard.matching.arrays import Floats
from needleboard.matching.sample import Unmatched, reviewed

from .table import OutcomeTable


def sample_columns(table: OutcomeTable) -> dict[str, Floats]:
    """`real` findings, the `readable` ones that are no repeats, and how many false ones were `sampled`.

    The sample is drawn from the whole board. If it has 10 of an entry's 50 false findings, each counts as 5.
    """
    names, columns = ("real", "readable", "sampled"), table.columns
    if not any(case.triaged for case in table.cases):
        return dict.fromkeys(names, np.zeros(len(columns["entry"]), bool))
    found, findings, false = (table.by_case(columns[name]) for name in ("found", "findings", "false"))
    real, readable, sampled = by_case = np.zeros((3, *false.shape))
    places = {case.id: place for place, case in enumerate(table.cases)}
    for row, entry in enumerate(table.entries):
        unmatched = [
            Unmatched(case.id, key, case.triaged.get(finding_name(key, entry.id)) or case.triaged.get(key))
            for case in table.cases
            for key in case.unmatched_of(entry.id)["key"].astype(str).tolist()
        ]
        if not (sample := reviewed(unmatched)) and unmatched:
            continue
        # One real finding per found bug, so that repeating it gains nothing.
        real[row] = readable[row] = np.minimum(found[row], findings[row] - false[row])
        weight = false[row].sum() / (len(sample) or 1)
        for item in sample:
            cell = row, places[item.case]
            real[cell] += weight * (item.label == "new-bug")
            readable[cell] += weight * (item.label != "repeat")
            sampled[cell] += 1
    # These are already means over trials, so each trial's run gets the same value.
    return dict(zip(names, by_case[:, columns["entry"], columns["case"]] * columns["runs"], strict=True))
