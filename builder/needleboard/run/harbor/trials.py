"""Read one trial of a Harbor job."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasPath, BaseModel, Field, ValidationError

from needleboard.formats import limits
from needleboard.formats.fields import Amount, Count
from needleboard.formats.problems import DataError, quoted, refusal
from needleboard.formats.tasks import Task
from needleboard.run.checkout import Edits, Snapshot, check_out_code
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.parsing.files import read_bytes
from needleboard.store.parsing.json_file import parse_json, read_json
from needleboard.submit.readers.output import USAGE, Place, ToolOutput
from needleboard.submit.readers.reading import read_output
from needleboard.system.process import as_text
from needleboard.system.sandbox import CODE

from .edits import repeat_edits
from .tasks import ARTIFACTS, FINDINGS, Label, code_digest


def _at(path: str, default: Any = None) -> Any:
    return Field(default, validation_alias=AliasPath(*path.split(".")))


class _Failure(BaseModel):
    exception_type: str
    exception_message: str = ""


class _Part(BaseModel):
    """What can widen the network in the settings of the agent or of the environment."""

    extra_allowed_hosts: list[str] = Field([])
    extra_docker_compose: list[str] = Field([])


class Result(BaseModel):
    """What we read of `result.json`."""

    task_name: str
    task_path: str | None = _at("config.task.path")
    agent: str = _at("agent_info.name", ...)
    version: str = _at("agent_info.version", ...)
    model: str | None = _at("config.agent.model_name")
    agent_settings: _Part = _at("config.agent", _Part())
    environment_settings: _Part = _at("config.environment", _Part())
    started_at: datetime | None = None
    agent_started: datetime | None = _at("agent_execution.started_at")
    agent_finished: datetime | None = _at("agent_execution.finished_at")
    cost_usd: Amount | None = _at("agent_result.cost_usd")
    input_tokens: Count | None = _at("agent_result.n_input_tokens")
    output_tokens: Count | None = _at("agent_result.n_output_tokens")
    exception_info: _Failure | None = None


@dataclass(frozen=True, slots=True)
class HarborTrial:
    folder: Path
    result: Result

    @classmethod
    def load(cls, folder: Path) -> "HarborTrial":
        path = folder / "result.json"
        try:
            return cls(folder, Result.model_validate(read_json(path)))
        except ValidationError as error:
            detail = error.errors()[0]
            cause = f"it is not the result of a Harbor trial ({detail['msg']})"
            field = ".".join(map(str, detail["loc"])) or None
            raise refusal(path, cause, "copy the job again", field=field) from None

    @property
    def at(self) -> Place:
        return Place(self.folder / "result.json")

    @property
    def was_cancelled(self) -> bool:
        failure = self.result.exception_info
        return failure is not None and failure.exception_type == "CancelledError"

    @property
    def label(self) -> Label | None:
        """The label that came back with the trial. None if the task was not ours, or never ran."""
        try:
            return Label.model_validate_json(self._text(f"artifacts/{ARTIFACTS}/task.json"))
        except (ValidationError, DataError):
            return None

    @property
    def network(self) -> Literal[True, "model"] | None:
        if (label := self.label) is None:
            return None
        parts = (self.result.agent_settings, self.result.environment_settings)
        widened = any(part.extra_allowed_hosts or part.extra_docker_compose for part in parts)
        return "model" if label.limits_network and not widened else True

    def read(self, case: str, task: Task, checkouts: Checkouts) -> tuple[ToolOutput, bytes]:
        """The trial's output and patch. Whatever the agent got wrong makes a failed run, with its cost."""
        output, patch = self._outcome(), b""
        try:
            output.log = self._text("agent/trajectory.json") or self._other_logs()
            if task.takes_patches:
                edits = self._edits(case, checkouts)
                patch = edits.patch
                for note in edits.notes:
                    output.skip(self.at, note, "check that this is meant")
            self._read_findings(output, task)
        except DataError as error:
            if output.status == "ok":
                output.fail(self.at, error.problems[0].cause)
        return output, patch

    def _outcome(self) -> ToolOutput:
        result = self.result
        output = ToolOutput(**result.model_dump(include=set(USAGE)))
        if result.agent_started and result.agent_finished:
            seconds = result.agent_finished.timestamp() - result.agent_started.timestamp()
            output.seconds = max(0, round(seconds, 3))
        if failure := self.result.exception_info:
            last_words = failure.exception_message.strip().rpartition("\n")[2][-300:]
            status: Any = "timeout" if failure.exception_type == "AgentTimeoutError" else "error"
            output.fail(self.at, f"Harbor reports {failure.exception_type}: {last_words}", status)
        return output

    def _read_findings(self, output: ToolOutput, task: Task) -> None:
        name = f"artifacts/{ARTIFACTS}/{FINDINGS}"
        answer = self._text(name).strip()
        if not (answer or task.takes_patches):
            name, answer = "agent/trajectory.json", self._last_message()
            if not answer:
                raise self.at.refuse(f"it wrote no {FINDINGS} and gave no answer", "run it again")
        read = read_output(answer, self.folder / name, checkout=Path(CODE))
        # The usage comes from Harbor and the patch from the edits, whatever the answer claims.
        read.cost_usd = read.seconds = read.input_tokens = read.output_tokens = read.patch = None
        read.log = ""
        output.absorb(read)

    def _last_message(self) -> str:
        """The agent's last message, from its trajectory in Harbor's format, ATIF."""
        text = self._text("agent/trajectory.json")
        trajectory = parse_json(text, self.folder / "agent/trajectory.json") if text else {}
        try:
            said = [step["message"] for step in trajectory.get("steps", ()) if step["source"] == "agent"]
            last = next(filter(None, reversed(said)), "")
            return last if isinstance(last, str) else "\n".join(part.get("text") or "" for part in last)
        except (AttributeError, KeyError, TypeError):
            raise self.at.refuse("its trajectory cannot be read", "run it again") from None

    def _edits(self, case: str, checkouts: Checkouts) -> Edits:
        if not (archive := self._file(f"artifacts/{ARTIFACTS}/changes.tar.gz")):
            raise self.at.refuse("its changes did not come back from the container", "run it again")
        with scratch_folder(checkouts.scratch) as scratch:
            check_out_code(checkouts, case, code := scratch / "code")
            snapshot = Snapshot(code, scratch / "snapshot")
            if (label := self.label) and label.code != code_digest(code):
                raise self.at.refuse("it worked on other code than the case has now", "run it again")
            repeat_edits(archive, code)
            if (edits := snapshot.edits()) is None:
                raise self.at.refuse("it left the code in a state that git cannot read", "run it again")
        if len(edits.patch) > limits.PATCH_BYTES:
            raise self.at.refuse(f"its patch is over {limits.PATCH_BYTES // limits.MIB} MiB", "run it again")
        return edits

    def _other_logs(self) -> str:
        names = sorted(
            f"agent/{path.name}" for path in self.folder.glob("agent/*") if path.suffix in (".txt", ".log")
        )
        return "\n".join(filter(None, map(self._text, names)))

    def _file(self, name: str) -> Path | None:
        """A file of the trial, or None if it is missing or reached by a link.

        The agent writes in these folders, and a link could lead to any file of this machine.
        """
        path = self.folder.resolve() / name
        return path if path.is_file() and path.resolve() == path else None

    def _text(self, name: str) -> str:
        path = self._file(name)
        return as_text(read_bytes(path, limits.DATA_FILE_BYTES)) if path else ""


def describe(trials: list[HarborTrial]) -> dict[str, Any]:
    """The submission's fields that the trials state."""
    agents = {(trial.result.agent, trial.result.model) for trial in trials}
    if len(agents) > 1:
        names = sorted(quoted(" ".join(filter(None, agent))) for agent in agents)
        cause = f"the trials are of {' and '.join(names)}"
        raise refusal(
            trials[0].folder.parent, cause, "an entry is one agent and model, so name only its trials"
        )
    tool, model = next(iter(agents), (None, None))
    versions = sorted({trial.result.version for trial in trials} - {"unknown", ""})
    days = [trial.result.started_at.date() for trial in trials if trial.result.started_at]
    networks = {trial.network for trial in trials}
    fields = {
        "tool": tool,
        "model": model,
        "version": ", ".join(versions)[:200],
        "date": min(days, default=None),
        "network": True if True in networks else "model" if "model" in networks else None,
    }
    return {name: value for name, value in fields.items() if value}
