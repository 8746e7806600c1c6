"""Where templates come from, and what to say when a benchmark's own are wrong."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import jinja2

import needleboard
from needleboard.formats.problems import DataError, Problem


def template_folders(root: Path) -> tuple[Path, Path]:
    """The benchmark's own, and the built-in ones: in the package in a wheel, beside it in a checkout."""
    package = Path(needleboard.__file__).parent
    packaged = package / "site_templates"
    return root / "templates", packaged if packaged.is_dir() else package.parents[1] / "site_templates"


class _Files(jinja2.FileSystemLoader):
    def get_source(self, environment: jinja2.Environment, template: str) -> tuple[str, str, None]:  # type: ignore[override]
        try:
            return (*super().get_source(environment, template)[:2], None)
        except UnicodeDecodeError:
            path = Path(self.searchpath[0], template)
            raise DataError(Problem(path, "it is not UTF-8 text", "save it as UTF-8")) from None


def loader(overrides: Path, built_in: Path) -> jinja2.BaseLoader:
    """A template that replaces another can still extend it, as `default/<name>`."""
    defaults = _Files(built_in)
    return jinja2.ChoiceLoader(
        [_Files(overrides, "utf-8-sig"), defaults, jinja2.PrefixLoader({"default": defaults})]
    )


@contextmanager
def blaming_templates(overrides: Path) -> Iterator[None]:
    """Report an error that passed through one of the benchmark's templates, with its file and line."""
    try:
        yield
    except DataError:
        raise
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        places = [
            frame for frame in frames if Path(frame.filename).resolve().is_relative_to(overrides.resolve())
        ]
        if not places:
            raise
        cause = getattr(error, "message", None) or str(error)
        remedy = "correct the template, or remove it to use the built-in one"
        raise DataError(Problem(places[-1].filename, cause, remedy, places[-1].lineno)) from None
