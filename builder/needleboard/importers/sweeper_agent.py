"""Which agent made a SWEeper-Bench run's patches, and under which settings.

`evaluate` overwrites `config.json` with the configuration of its own day. So the files that were written
with the patches decide, and `config.json` fills in the rest.
"""

# ruff: noqa: RUF012 (pydantic copies its defaults)

import hashlib
import re
from pathlib import Path
from typing import Literal

from needleboard.formats.problems import quoted, refusal

from .source import SourceModel, read_optional, read_source

_TEMPLATE = re.compile(r"prompts/task-templates-(.+)\.md")
_MINUTES = "{{WORK_MINUTES}}"


class Agent(SourceModel, str_strip_whitespace=True):
    harness: str = ""
    model: str = ""
    effort: str = ""
    level: Literal["scoped", "specified"] | None = None
    time_budget: int | float | str = "unlimited"
    prompt_templates: str = "non-browser"


class _Config(SourceModel):
    prediction: Agent = Agent()


class _Provenance(SourceModel):
    prompt_templates: dict[str, str] = {}
    prediction_prompt_template_sha256: str = ""
    prediction_prompts: dict[str, str] = {}


def read_agent(folder: Path) -> tuple[Agent, bool]:
    """The agent, and whether the files written with the patches confirm it."""
    agent = read_optional(_Config, folder / "config.json", _Config()).prediction
    if (ran := _from_logs(folder)) and (ran.harness, ran.model) != (agent.harness, agent.model):
        # The configuration is another agent's, so its effort is too.
        agent = agent.model_copy(update={"harness": ran.harness, "model": ran.model, "effort": ""})
    agent.level = (ran and ran.level) or agent.level
    if settings := _from_prompts(read_optional(_Provenance, folder / "provenance.json", _Provenance())):
        agent.prompt_templates, agent.time_budget = settings
    return agent, bool(ran and settings)


def _from_logs(folder: Path) -> Agent | None:
    first = None
    for path in sorted(folder.glob("predictions/*/artifacts/logs-*/harness.meta.json")):
        agent = read_source(Agent, path)
        if not (agent.harness and agent.model):
            continue
        first = first or agent
        if (agent.harness, agent.model) != (first.harness, first.model):
            names = " and ".join(quoted(f"{ran.harness} with {ran.model}") for ran in (first, agent))
            raise refusal(
                path, f"the run has patches by both {names}", "keep each agent's in a run of its own"
            )
    return first


def _from_prompts(provenance: _Provenance) -> tuple[str, float | str] | None:
    """The template's name and the time budget. The file names neither, but has a digest of their text."""
    paragraph = provenance.prompt_templates.get("prompts/time-budget.md", "")
    pattern = re.escape(paragraph).replace(re.escape(_MINUTES), r"(\d+(?:\.\d+)?)")
    prompt = next(iter(provenance.prediction_prompts.values()), "")
    timed = re.search(pattern, prompt) if _MINUTES in paragraph else None
    for file, template in provenance.prompt_templates.items():
        digest = hashlib.sha256((template + (timed[0] if timed else "")).encode()).hexdigest()
        if (named := _TEMPLATE.fullmatch(file)) and digest == provenance.prediction_prompt_template_sha256:
            return named[1], float(timed[1]) if timed else "unlimited"
    return None
