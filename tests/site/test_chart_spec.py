import json

from needleboard.site.chart_spec import scatter_spec
from needleboard.site.charts import SPEC


def test_the_saved_spec_has_not_drifted():
    assert json.loads(SPEC.read_text()) == scatter_spec(), "run `make reference`"
