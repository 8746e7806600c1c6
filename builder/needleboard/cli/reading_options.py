"""The options of `run` and `bundle` that say what is made of a tool's output."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from needleboard.store.parsing.parse import load_valid_yaml
from needleboard.submit.extracting import Extractor
from needleboard.submit.readers.json_formats import JsonFormat, known_formats
from needleboard.submit.readers.reading import BUILT_IN, Format
from needleboard.system.model_variables import KEY_VARIABLE, MODEL_VARIABLE

from .model_options import ModelOptions, model_names
from .options import misuse, panel_option

_option = partial(panel_option, "Reading the output")


@dataclass(frozen=True)
class ReadingOptions:
    format: Annotated[
        str | None, _option("Its format, or a YAML file that describes it. Default: by content.", "NAME|FILE")
    ] = None
    extract_with: Annotated[
        str | None, _option(f"The model that reads prose. Default: {MODEL_VARIABLE}.", "MODEL")
    ] = None
    endpoint: Annotated[
        str | None, _option("That model's API, as for `judge`. It receives the prose.", "URL")
    ] = None
    key_env: Annotated[
        str | None, _option(f"The environment variable with its key. Default: {KEY_VARIABLE}.", "VARIABLE")
    ] = None
    unreadable_is_error: Annotated[
        bool, _option("Record an answer that cannot be read as a failed run.", None, "--unreadable-is-error")
    ] = False
    logs: Annotated[
        bool, _option("Attach each run's log, with recognisable secrets removed.", None, "--logs/--no-logs")
    ] = True

    @property
    def secrets(self) -> list[str]:
        return [self.key_env] if self.key_env else []

    def form(self) -> Format:
        if self.format is None:
            return None
        if self.format.lower().endswith((".yaml", ".yml")):
            return load_valid_yaml(JsonFormat, Path(self.format))
        if (name := self.format.strip().casefold()) not in BUILT_IN | known_formats():
            misuse("format", f"give a .yaml file, or one of {', '.join([*BUILT_IN, *known_formats()])}")
        return known_formats().get(name, name)

    def extractor(self) -> Extractor:
        model = next(iter(model_names([self.extract_with] if self.extract_with else None)), "")
        if not model and (self.endpoint or self.key_env):
            misuse("extract-with", "name the model that --endpoint and --key-env are for")
        settings = ModelOptions(self.endpoint, self.key_env).settings(models=1) if model else None
        return Extractor(model, settings, unreadable_is_error=self.unreadable_is_error)
