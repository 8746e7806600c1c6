"""Make `mkdocs build` and `mkdocs serve` give Needleboard's site."""

import logging
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mkdocs.config import Config, config_options
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.exceptions import PluginError
from mkdocs.livereload import LiveReloadServer
from mkdocs.plugins import BasePlugin, event_priority

from needleboard.formats.problems import DataError, Problem
from needleboard.public.log import shown
from needleboard.public.view import publication
from needleboard.system.parallel import forking

from .build import Built, build_site
from .frame.settings import read_settings
from .live import LiveSite
from .serving import attach

_LOG = logging.getLogger("mkdocs.plugins.needleboard")
_LAST = -100


class Options(Config):  # type: ignore[no-untyped-call]
    """The plugin's settings in mkdocs.yml."""

    open_only = config_options.Type(bool, default=False)


class NeedleboardPlugin(BasePlugin[Options]):  # type: ignore[no-untyped-call]
    """Gives MkDocs's own build nothing to do, and then builds the site as `needleboard build` does."""

    _serving = False

    def on_startup(self, *, command: str, dirty: bool) -> None:
        self._serving = command == "serve"
        self._scratch = TemporaryDirectory(prefix="needleboard-", ignore_cleanup_errors=True)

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
        built = partial(self._report, strict=config.strict)
        try:
            if self._serving:
                self._site = LiveSite(
                    out, file, open_only=self.config.open_only, on_built=built, on_failed=_report_failure
                )
            else:
                with forking():
                    settings = read_settings(file.parent, file)
                    scoring = publication(file.parent, open_only=self.config.open_only)
                    built(build_site(settings, scoring, out, strict=config.strict))
        except (DataError, OSError) as error:
            raise PluginError(str(error)) from error

    def _report(self, built: Built, *, strict: bool) -> None:
        # MkDocs fails a strict build on any warning, so one vendor's bad bundle could stop the site.
        for problem in shown(built.warnings):
            _LOG.log(logging.INFO if strict else logging.WARNING, "%s", problem)

    def on_serve(self, server: LiveReloadServer, /, *, config: MkDocsConfig, builder: Any) -> None:
        if self._serving:
            server.unwatch(config.docs_dir)
            server.unwatch(config.config_file_path)
            attach(server, self._site, Path(self._scratch.name))


def _report_failure(problems: list[Problem]) -> None:
    _LOG.error("%s\nStill serving the last good site.", DataError(*problems))
