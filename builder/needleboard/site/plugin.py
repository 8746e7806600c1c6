"""Make `mkdocs build` and `mkdocs serve` give Needleboard's site."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin
from mkdocs.structure.files import Files

from needleboard.formats.problems import DataError
from needleboard.public.log import shown
from needleboard.public.view import published_view, site_inputs

from .build import build_site, size_warning
from .material import watch

_LOG = logging.getLogger("mkdocs.plugins.needleboard")


class Options(Config):  # type: ignore[no-untyped-call]
    """The plugin's settings in mkdocs.yml."""

    open_only = config_options.Type(bool, default=False)


class NeedleboardPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """Gives MkDocs nothing to build, and then writes the site into its `site_dir`."""

    _serving = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving = command == "serve"

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        # MkDocs empties its folder before it knows that a build will succeed, so it gets a spare one.
        self._out, self._spare = config.site_dir, TemporaryDirectory(prefix="needleboard-")
        config.site_dir = self._spare.name
        config.theme.static_templates.clear()
        config.theme.dirs.clear()

    def on_files(self, files: Files, /, *, config: MkDocsConfig) -> Files:
        return Files([])

    def on_post_build(self, *, config: MkDocsConfig) -> None:
        config.site_dir = self._out
        self._spare.cleanup()
        root, out = _root(config), Path(self._out)
        try:
            view = published_view(root, open_only=self.config.open_only)
            written = build_site(view, root, out)
        except (DataError, OSError) as error:
            if not (self._serving and (out / "index.html").exists()):
                raise PluginError(str(error)) from error
            # After an exception MkDocs's server would stop answering.
            _LOG.error("%s\nStill serving the last good site.", error)
            return
        # Not as warnings, with which one entry could stop a strict build.
        for problem in shown(view.warnings):
            _LOG.info("%s", problem)
        for warning in size_warning(written, out):
            _LOG.warning("%s", warning)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        watch(server, site_inputs(_root(config))[1])


def _root(config: MkDocsConfig) -> Path:
    return Path(config.config_file_path).parent
