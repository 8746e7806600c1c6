import json
import runpy

from needleboard.site.charts import SPEC
from support.bench import REPOSITORY


def test_the_saved_spec_has_not_drifted():
    assert (
        json.loads(SPEC.read_text())
        == runpy.run_path(str(REPOSITORY / "docs/write_chart_spec.py"))["scatter_spec"]()
    ), "run `make reference`"
