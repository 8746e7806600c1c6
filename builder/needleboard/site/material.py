"""All that the site asks of MkDocs and Material: a page frame, its assets and a preview server."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import jinja2

if TYPE_CHECKING:
    from mkdocs.livereload import LiveReloadServer

_ROOT = "__root__"
_SHADES = (("light", "default", "weather-night", "dark"), ("dark", "slate", "weather-sunny", "light"))
_PALETTE = [
    {
        "media": f"(prefers-color-scheme: {shade})",
        "scheme": scheme,
        "toggle": {"icon": f"material/{icon}", "name": f"Switch to {other} mode"},
    }
    for shade, scheme, icon, other in _SHADES
]


class Frame(NamedTuple):
    """A Jinja2 template with a block for each part of a page, and Material's files that it loads."""

    source: str
    assets: dict[str, Path]


def render_frame(templates: jinja2.BaseLoader) -> Frame:
    """Render `material.html` once. MkDocs does not escape, so it is given no text from the benchmark."""
    from mkdocs.theme import Theme

    theme = Theme("material", font=False, palette=_PALETTE)
    material = [Path(folder) for folder in theme.dirs]
    environment = theme.get_env()
    environment.loader = jinja2.ChoiceLoader([templates, jinja2.FileSystemLoader(material)])
    template = environment.get_template("material.html")
    html = template.render(config={"theme": theme, "extra": {}, "plugins": {}}, page=None, base_url=_ROOT)
    used = set(re.findall(rf"{_ROOT}/(assets/[\w./-]+)", html))
    assets = {name: folder / name for name in sorted(used) for folder in material if (folder / name).exists()}
    # Links are written from the root like any page's. Scripts are told where the root is.
    html = re.sub(rf"{_ROOT}/?", "{{ root }}", html.replace(f'="{_ROOT}/', '="/'))
    return Frame(re.sub(r"\s*\n\s*", "\n", html).strip(), assets)


def serve_folder(
    folder: Path,
    port: int,
    base: str,
    watched: Sequence[Path],
    rebuild: Callable[[], None],
    started: Callable[[str], None],
) -> None:
    """Serve a site on the loopback address until interrupted, reloading open pages after each rebuild."""
    from mkdocs.livereload import LiveReloadServer

    class Server(LiveReloadServer):
        def server_activate(self) -> None:
            super().server_activate()
            started(f"http://127.0.0.1:{self.server_port}{self.mount_path}")

    server = Server(rebuild, "127.0.0.1", port, str(folder), base)
    server.error_handler = lambda code: (folder / "404.html").read_bytes() if code == 404 else None
    watch(server, watched)
    try:
        with suppress(KeyboardInterrupt):
            server.serve()  # type: ignore[no-untyped-call]
    finally:
        server.shutdown()


def watch(server: "LiveReloadServer", folders: Sequence[Path]) -> None:
    """Rebuild on changes in these folders. MkDocs cannot watch one that is not there."""
    present: set[Path] = set()

    def look_again() -> bool:
        changed = present ^ {folder for folder in folders if folder.is_dir()}
        for folder in changed:
            # A folder that has gone may have ended its own watch.
            with suppress(OSError, KeyError):
                (server.unwatch if folder in present else server.watch)(str(folder))
        present.symmetric_difference_update(changed)
        return bool(changed)

    def between_requests() -> None:
        if look_again():
            with server._rebuild_cond:
                server._want_rebuild = True
                server._rebuild_cond.notify_all()

    look_again()
    server.service_actions = between_requests  # type: ignore[method-assign]
