"""The charts' design, in Altair. `make reference` saves it, so that a build needs no Altair."""

import json
from typing import Any

import altair as alt

from needleboard.site.charts.labels import FONT
from needleboard.site.charts.renderer import SPEC
from needleboard.site.charts.scatter import HEIGHT, WIDTH


def scatter_spec() -> dict[str, Any]:
    """The spec of every chart, before `scatter` adds its data, scales and titles."""

    def layer(data: str) -> alt.Chart:
        return alt.Chart(alt.NamedData(name=data))

    accent, muted = "var(--accent)", "var(--muted)"
    colour = alt.ExprRef(f"datum.best ? '{accent}' : '{muted}'")
    chart = alt.layer(
        layer("intervals").mark_rule(color=muted, opacity=0.3, aria=False).encode(y="low:Q", y2="high:Q"),
        layer("frontier").mark_line(
            color=accent, strokeDash=[4, 3], strokeWidth=1.5, aria=False, interpolate=alt.ExprRef("step")
        ),
        layer("pointers")
        .mark_rule(
            color=muted,
            strokeWidth=0.7,
            aria=False,
            x2Offset=alt.ExprRef("datum.dx"),
            y2Offset=alt.ExprRef("datum.dy"),
        )
        .encode(x2="x:Q", y2="y:Q"),
        layer("points")
        .mark_point(
            opacity=1,
            size=alt.ExprRef("datum.best ? 110 : 50"),
            shape=alt.ExprRef("datum.best ? 'diamond' : 'circle'"),
            stroke=colour,
            strokeWidth=1.5,
            fill=alt.ExprRef(f"datum.ranked ? ({colour.expr}) : 'var(--page)'"),
        )
        .encode(description="tooltip:N"),
        layer("labels")
        .mark_text(
            color="currentColor",
            fontSize=FONT,
            baseline="middle",
            aria=False,
            align=alt.ExprRef("datum.align"),
            dx=alt.ExprRef("datum.dx"),
            dy=alt.ExprRef("datum.dy"),
        )
        .encode(text="text:N"),
        width=WIDTH,
        height=HEIGHT,
        autosize="none",
        padding={"left": 62, "right": 16, "top": 12, "bottom": 44},
        background="transparent",
    )
    axes = {
        **dict.fromkeys(("labelColor", "titleColor"), muted),
        **dict.fromkeys(("gridColor", "domainColor"), "var(--line)"),
        **dict.fromkeys(("labelFontSize", "titleFontSize"), FONT),
        "ticks": False,
        "tickCount": 5,
        "labelPadding": 8,
        "titlePadding": 6,
        "aria": False,
    }
    shared = {name: {"field": name, "type": "quantitative"} for name in "xy"}
    config = {"axis": axes, "view": {"stroke": None}, "font": "sans-serif"}
    return chart.to_dict(validate=False) | {"encoding": shared, "config": config}


if __name__ == "__main__":
    SPEC.write_text(json.dumps(scatter_spec(), indent=1) + "\n", encoding="utf-8")
