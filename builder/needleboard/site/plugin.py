"""Make `mkdocs build` and `mkdocs serve` give Needleboard's site."""

import logging
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote, urljoin

from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority

from needleboard.formats.problems import DataError
from needleboard.public.log import shown
from needleboard.public.view import published_view, site_inputs

from .addresses import base_path
from .build import build_site
from .serving import Watcher
from .settings import read_settings

_LOG = logging.getLogger("mkdocs.plugins.needleboard")
_LAST = -100


class Options(Config):  # type: ignore[no-untyped-call]
    """The plugin's settings in mkdocs.yml."""

    open_only = config_options.Type(bool, default=False)


class NeedleboardPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """Gives MkDocs's own build nothing to do, and then builds the site as `needleboard build` does."""

    _serving = False
    _watcher: Watcher | None = None

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving = command == "serve"
        self._scratch = TemporaryDirectory(prefix="needleboard-")

    def on_shutdown(self) -> None:
        self._scratch.cleanup()

    def on_pre_build(self, *, config: MkDocsConfig) -> None:
        if not config.use_directory_urls:
            raise PluginError("use_directory_urls: it can only be `true`; cited addresses end in a slash")
        # MkDocs empties its folder before it knows that a build will succeed, so it gets a spare one.
        self._folders, self._spare = (config.site_dir, config.docs_dir), TemporaryDirectory()
        config.site_dir = config.docs_dir = self._spare.name
        config.nav = None
        config.theme.static_templates.clear()
        config.theme.dirs.clear()

    @event_priority(_LAST)
    def on_post_build(self, *, config: MkDocsConfig) -> None:
        config.site_dir, config.docs_dir = self._folders
        self._spare.cleanup()
        file, out = Path(config.config_file_path), Path(config.site_dir)
        try:
            if self._serving:
                self._watcher = self._watcher or Watcher(
                    Path(self._scratch.name), file, site_inputs(file.parent)[1]
                )
                self._watcher.before_build()
            load = partial(published_view, file.parent, open_only=self.config.open_only)
            built = build_site(read_settings(file.parent, file), load, out, strict=config.strict)
        except (DataError, OSError) as error:
            if not (self._serving and (out / "index.html").exists()):
                raise PluginError(str(error)) from error
            # After an exception MkDocs's server would stop answering.
            _LOG.error("%s\nStill serving the last good site.", error)
            return
        self._base = unquote(base_path(built.benchmark))
        # What `strict` forbids has been refused above. As warnings, one entry could stop a strict build.
        for problem in shown(built.warnings):
            _LOG.log(logging.INFO if config.strict else logging.WARNING, "%s", problem)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        # MkDocs takes the path from `site_url` alone.
        server.mount_path, server.url = self._base, urljoin(server.url, self._base)
        if self._watcher:
            server.unwatch(config.docs_dir)
            server.unwatch(config.config_file_path)
            self._watcher.attach(server)
