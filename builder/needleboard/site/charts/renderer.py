"""Vega-Lite specs to SVG. This imports little, so that the renderer can start before all else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from needleboard.formats.problems import refusal
from needleboard.system.shared_worker import shared_worker

Spec = dict[str, Any]

_ADDRESS_SPACE = 66 << 30
_EMPTY: Spec = {"mark": "point", "data": {"values": []}}


def _render_here(spec: Spec) -> str:
    """No fork is safe afterwards."""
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


_renderer: ContextVar[Callable[[Spec], str]] = ContextVar("renderer", default=_render_here)


def render(spec: Spec) -> str:
    return _renderer.get()(spec)


@contextmanager
def started_in_a_worker() -> Iterator[None]:
    """Start the renderer on a core that would be idle. That worker draws every chart of the block."""
    with shared_worker(_render_here, first=_EMPTY) as in_worker:
        before = _renderer.set(in_worker)
        try:
            yield
        finally:
            _renderer.reset(before)
