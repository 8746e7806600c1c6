import random

import pytest

from needleboard.formats.verdict import Judge
from needleboard.review.questions import Answer
from needleboard.review.queue import Queue, Scope
from needleboard.review.session import Session
from needleboard.store.loading import load_project
from support.bench import FAR, HIT


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sample", [3, None])
def test_a_sample_that_matches_have_changed_ends_as_a_new_queue_would_draw_it(bench, sample, seed):
    chance, cases = random.Random(seed), ["c1", "c2", "c3"]
    for name in cases:
        bench.case(name)
    for number, entry in enumerate(("ant", "bee")):
        own = [FAR | {"line": 10 * number + line} for line in (1, 2)]
        bench.bundle(entry, {name: [HIT, *own] for name in cases})
    scope = Scope(subjects=frozenset({"match", "triage"}), pairs="all", sample=sample, seed=f"s{seed}")
    session, classed = Session(Queue(load_project(bench.root), scope), Judge("ada")), 0
    while group := session.current():
        is_match = group[0].subject.name == "match"
        session.answer(group, Answer(chance.random() < 0.3 if is_match else "false"), only=group[:1])
        classed += not is_match
        if chance.random() < 0.2:
            session.undo()
    assert classed >= 3
    assert Queue(load_project(bench.root), scope).questions() == []
