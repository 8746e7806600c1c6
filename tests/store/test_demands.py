"""What counts as told to a tool."""

import pytest

from needleboard.formats.benchmark import Benchmark
from needleboard.formats.case import Case
from needleboard.formats.truth import Bug, Truth
from needleboard.store.code.demands import untold


@pytest.mark.parametrize(("values", "left"), [(["no", "yes"], []), (["no"], ["last_page"])])
def test_bug_described_tells_the_issue_without_a_prompt_of_its_own(values, left):
    tracks = {"repair": {"task": "fix", "conditions": {"bug_described": values}}}
    benchmark = Benchmark.model_validate({"format": 1, "name": "Example", "tracks": tracks})
    truth = Truth(bugs=[Bug(id="b1", issue="Add `last_page`.")])
    assert untold(benchmark, Case(repo="acme/shop", language="python"), truth, ["last_page"]) == left
