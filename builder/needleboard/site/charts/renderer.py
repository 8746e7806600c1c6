"""Vega-Lite specs to SVG."""

import sys
from typing import Any

import vl_convert

from needleboard.formats.problems import refusal

_ADDRESS_SPACE = 66 << 30


def render(spec: dict[str, Any]) -> str:
    """This starts the threads of V8, a JavaScript engine, so the calling process cannot fork afterwards."""
    # Past the limit V8 ends the process, so there would be no error to catch.
    if sys.platform == "linux":
        import resource

        if 0 <= (limit := resource.getrlimit(resource.RLIMIT_AS)[0]) < _ADDRESS_SPACE:
            cause = f"it allows {limit / 2**30:.1f} GiB of address space, and the charts' renderer reserves"
            cause += f" {_ADDRESS_SPACE >> 30} GiB, of which it uses about 0.1"
            remedy = (
                "lift it, and limit memory itself, as `docker run --memory` and systemd's `MemoryMax=` do"
            )
            raise refusal("ulimit -v", cause, remedy)
    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])
