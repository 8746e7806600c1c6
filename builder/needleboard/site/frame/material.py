"""All that the site asks of its theme, Material for MkDocs: a page frame, its assets and its colours."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from mkdocs.config.config_options import ExtraScriptValue
from mkdocs.theme import Theme

from needleboard.formats.problems import DataError, quoted, suggest

from .authored import DEFAULT_COLOUR, Frame
from .settings import Settings
from .templates import compiled_templates

_ROOT = "__root__"
# Material stores the first palette that fits at a reader's first visit, so the automatic one comes first.
_SHADES = (
    ("", "default", "circle-half-full", "Switch to dark mode"),
    (": dark", "slate", "weather-night", "Switch to light mode"),
    (": light", "default", "weather-sunny", "Follow the system’s colours"),
)
_FOLLOWING_THE_SYSTEM = [
    {
        "media": f"(prefers-color-scheme{shade})",
        "scheme": scheme,
        "toggle": {"icon": f"material/{icon}", "name": next_choice},
    }
    for shade, scheme, icon, next_choice in _SHADES
]
_PRIMARY = r"--md-primary-fg-color:\s*(#[0-9a-fA-F]{3,8}|(?:rgb|hsl)a?\([\d\s.,%/]+\)|[a-z]+)\s*[;}!]"


def render_frame(
    settings: Settings, templates: jinja2.BaseLoader, stylesheets: Sequence[Path], *, has_own_logo: bool
) -> Frame:
    """Render `material.html` once. MkDocs does not escape, so it is given no text from the benchmark."""
    options: dict[str, Any] = {"favicon": None} | settings.theme | {"name": "material", "font": False}
    theme = Theme(**options)
    folders = [Path(folder) for folder in theme.dirs]
    colours = "".join(path.read_text("utf-8") for path in folders[0].glob("assets/**/palette.*.css"))
    theme["palette"] = palette = _palette(settings, colours)
    environment = theme.get_env()
    environment.bytecode_cache = compiled_templates("frame")
    environment.loader = jinja2.ChoiceLoader([templates, jinja2.FileSystemLoader(folders)])
    config: dict[str, Any] = {
        "theme": theme,
        "extra": {},
        "plugins": {},
        "extra_css": settings.values.get("extra_css") or [],
    }
    config["extra_javascript"] = list(map(_script, settings.values.get("extra_javascript") or []))
    try:
        html = environment.get_template("material.html").render(
            config=config, page=None, base_url=_ROOT, has_own_logo=has_own_logo
        )
    except jinja2.TemplateNotFound as error:
        if not str(error.name).startswith(".icons/"):
            raise
        cause = f"there is no icon {quoted(Path(str(error.name)).stem)}"
        raise DataError(settings.problem("theme", cause, "name one like `material/bug`")) from None
    used = set(re.findall(rf'="{_ROOT}/(assets/[\w./-]+)', html))
    assets = {name: folder / name for name in sorted(used) for folder in folders if (folder / name).exists()}
    # Links are written from the root like any page's. Scripts are told where the root is.
    html = re.sub(rf"{_ROOT}/?", "{{ root }}", html.replace(f'="{_ROOT}/', '="/'))
    colour = _colour(palette[0]["primary"], colours, stylesheets)
    return Frame(re.sub(r"\s*\n\s*", "\n", html).strip(), assets, colour)


def _script(given: str | dict[str, Any]) -> ExtraScriptValue:
    if isinstance(given, str):
        given = {"path": given, "type": "module" if given.endswith(".mjs") else ""}
    script = ExtraScriptValue()
    script.update(given)
    return script


def _palette(settings: Settings, colours: str) -> list[dict[str, Any]]:
    """Colours given without a scheme are for both the light and the dark one."""
    given = settings.theme.get("palette") or {}
    if isinstance(given, dict):
        given = [given] if "scheme" in given else [shade | given for shade in _FOLLOWING_THE_SYSTEM]
    if not (isinstance(given, list) and all(isinstance(option, dict) for option in given)):
        cause = "it is not a mapping or a list of them"
        raise DataError(settings.problem("theme.palette", cause, "write `primary: teal` under it"))
    palette = [{"primary": "custom", "accent": "custom"} | option for option in given]
    for role in ("primary", "accent"):
        known = ["custom", *re.findall(rf"data-md-color-{role}=([\w-]+)", colours)]
        for option in palette:
            option[role] = name = str(option[role]).replace(" ", "-")
            if name not in known:
                remedy = "name one of Material's, or set `--md-primary-fg-color` in `extra_css`"
                cause = f"{quoted(name)} is not a colour for `{role}`"
                raise DataError(settings.problem("theme.palette", cause, suggest(name, known, remedy)))
    return palette


def _colour(primary: str, colours: str, stylesheets: Sequence[Path]) -> str:
    """The last plain value that a stylesheet sets, or else the palette's."""
    found = re.findall(rf"data-md-color-primary={primary}\]\{{{_PRIMARY}", colours)
    for path in filter(Path.is_file, stylesheets):
        found += re.findall(_PRIMARY, path.read_text("utf-8", "replace"))[:1]
    return str(found[-1]) if found else "#222" if primary in ("black", "white") else DEFAULT_COLOUR
