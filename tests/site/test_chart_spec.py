import json

from needleboard.site.charts.scatter import SPEC
from needleboard.site.charts.spec import scatter_spec


def test_the_saved_spec_has_not_drifted():
    assert json.loads(SPEC.read_text()) == scatter_spec(), "run `make reference`"
