"""An entry of `environments` in benchmark.yaml: where tools and checks run, and how the tests are started."""

import re
from typing import Self

from pydantic import Field, field_validator, model_validator

from .fields import InnerPath, Model, Name, Text, invalid


def is_image_name(text: str) -> bool:
    return re.fullmatch(r"[A-Za-z0-9][\w.:/@-]*", text, re.ASCII) is not None


class Environment(Model):
    """An image, or a Dockerfile to build one from. With neither, checks run in bubblewrap."""

    image: Name | None = Field(None, description="The image's name, best with its `@sha256:` digest.")
    dockerfile: InnerPath | None = Field(
        None, description="A Dockerfile under `benchmark/`. It can copy the files of its own folder."
    )
    test_command: Text | None = Field(
        None,
        description="The shell command of checks that have none. `{files}` stands for a case's test files, "
        "and `{folders}` for their folders.",
    )

    @property
    def is_container(self) -> bool:
        return bool(self.image or self.dockerfile)

    @field_validator("image")
    @classmethod
    def _is_an_image(cls, image: str | None) -> str | None:
        if image and not is_image_name(image):
            raise invalid("not an image's name", "write it as `python:3.12`")
        return image

    @model_validator(mode="after")
    def _says_one_thing(self) -> Self:
        if self.image and self.dockerfile:
            raise invalid("it has both an `image` and a `dockerfile`", "keep one")
        if not (self.is_container or self.test_command):
            raise invalid("it is empty", "give it an `image`, a `dockerfile` or a `test_command`")
        return self
