"""Vega-Lite specs to SVG. This imports little, so that the renderer can start before all else."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from needleboard.formats.problems import refusal
from needleboard.system.shared_worker import shared_worker

SPEC = Path(__file__).with_name("scatter.vl.json")
_ADDRESS_SPACE = 66 << 30


def _render_here(spec: dict[str, Any]) -> str:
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
    import vl_convert

    return vl_convert.vegalite_to_svg(spec, allowed_base_urls=[])


_renderer: ContextVar[Callable[[dict[str, Any]], str]] = ContextVar("renderer", default=_render_here)


def render(spec: dict[str, Any]) -> str:
    return _renderer.get()(spec)


@contextmanager
def started_in_a_worker() -> Iterator[None]:
    """Start the renderer on a core that is idle during the imports, which saves a twentieth of a build."""
    with shared_worker(_render_here, first=json.loads(SPEC.read_bytes())) as in_worker:
        before = _renderer.set(in_worker)
        try:
            yield
        finally:
            _renderer.reset(before)
