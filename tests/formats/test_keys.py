from needleboard.formats.keys import bug_key
from needleboard.formats.truth import Bug
from support.bench import BUG, HIT, key


def of_bug(track="scan", **changes):
    return bug_key(Bug.model_validate(BUG | changes), track)


def test_a_finding_is_its_path_lines_and_words():
    same = [{"file": "./shop\\paging.py"}, {"end_line": 41}, {"description": f" {HIT['description']}\n"}]
    other = [{"file": "shop/cart.py"}, {"line": 42}, {"end_line": 42}, {"description": "Something else"}]
    assert {key(HIT | change) for change in same} == {key(HIT)}
    assert key(HIT) not in {key(HIT | change) for change in other}


def test_a_bug_lapses_only_when_reworded_or_moved():
    assert of_bug(id="b9", category="other", severity="low", fix="x") == of_bug()
    assert of_bug(description="Other words") != of_bug()
    assert of_bug(locations=[{"file": "shop/paging.py", "line": 50}]) != of_bug()


def test_a_location_on_one_track_leaves_the_others_alone():
    locations = [{"file": "old.py", "line": 3, "track": "review"}, *BUG["locations"]]
    assert of_bug(locations=locations) == of_bug()
    assert of_bug("review", locations=locations) != of_bug("review")
