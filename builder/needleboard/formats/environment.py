"""An entry of `environments` in benchmark.yaml: the container in which tools and checks run."""

from pydantic import Field

from .fields import InnerPath, Model, Name


class Environment(Model):
    """An image, or a Dockerfile to build one from."""

    image: Name | None = Field(None, description="The image's name.")
    dockerfile: InnerPath | None = Field(None, description="A Dockerfile under `benchmark/`.")
