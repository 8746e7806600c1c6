"""Gather the trials of Harbor jobs that were run elsewhere."""

from collections import Counter
from pathlib import Path
from typing import Any

from needleboard.formats.problems import quoted
from needleboard.run.commits import choose_commits
from needleboard.store.code.checkouts import Checkouts, scratch_folder
from needleboard.store.parsing.files import spelled_as, visible
from needleboard.submit.gathering import Gatherer
from needleboard.submit.readers.output import Place, ToolOutput

from .trials import HarborTrial, describe


def describe_jobs(inputs: list[Path]) -> dict[str, Any]:
    """The submission's fields that Harbor's jobs among the inputs state."""
    return describe(_finished_trials([folder for path in inputs for folder in _trial_folders(path)]))


def gather_jobs(inputs: list[Path], gatherer: Gatherer) -> list[Path]:
    """Gather Harbor's jobs, and return the other inputs."""
    if folders := [folder for path in inputs for folder in _trial_folders(path)]:
        _gather_trials(folders, gatherer)
    return [path for path in inputs if not _trial_folders(path)]


def _trial_folders(path: Path) -> list[Path]:
    """The trials of a job's folder, or a trial's own folder. Nothing for any other path."""
    folders = (path, *visible(path))
    return [each for each in folders if (each / "config.json").is_file() and (each / "trial.log").is_file()]


def _finished_trials(folders: list[Path]) -> list[HarborTrial]:
    """The trials that finished and were not cancelled, in the order in which they began."""
    once = {folder.resolve(): folder for folder in folders}.values()
    trials = [HarborTrial.load(folder) for folder in once if (folder / "result.json").exists()]
    return sorted(
        (trial for trial in trials if not trial.was_cancelled),
        key=lambda trial: (began.timestamp() if (began := trial.result.started_at) else 0, trial.folder.name),
    )


def _gather_trials(folders: list[Path], gatherer: Gatherer) -> None:
    trials, project, entry = _finished_trials(folders), gatherer.project, gatherer.submission
    for folder in {folder.resolve() for folder in folders} - {trial.folder.resolve() for trial in trials}:
        gatherer.problems.append(Place(folder).problem("this trial did not finish", "skipped", "warning"))
    choose_commits(project, entry)
    numbers = Counter[str]()
    with scratch_folder() as scratch:
        checkouts = Checkouts(project, scratch)
        for trial in trials:
            name = trial.result.task_name.rpartition("/")[2]
            case = spelled_as(name, project.cases) or name
            numbers[case] += 1
            if case not in gatherer.cases:
                gatherer.add((case, numbers[case], 1), ToolOutput(), trial.at)
                continue
            label = trial.label
            if label and (label.track, label.conditions) != (entry.track, entry.conditions):
                options = [f"--condition {name}={value}" for name, value in label.conditions.items()]
                remedy = f"give {quoted(' '.join(['--track', label.track, *options]))}"
                raise trial.at.refuse("its task was written for another board", remedy)
            output, patch = trial.read(case, gatherer.track.task, checkouts)
            gatherer.add((case, numbers[case], 1), output, trial.at, patch)
