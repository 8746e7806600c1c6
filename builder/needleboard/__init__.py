"""Leaderboards for tools that find and fix bugs. `read` gives a benchmark's results as DataFrames."""

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from needleboard.formats.problems import DataError, Problem, system_problem

if TYPE_CHECKING:
    from needleboard.public.frames import Results

__all__ = ["DataError", "Problem", "read"]


def read(
    root: str | PathLike[str], held: str | PathLike[str] | None = None, open_only: bool = False
) -> "Results":
    """Score the benchmark at `root`, as `needleboard score` does with `--held` and `--open-only`.

    The result has the DataFrames `scores`, `run_outcomes`, `outcomes`, `runs`, `findings` and `breakdowns`,
    the ids of the entries that are `not_scored`, and `warnings` that say why.
    Raises `DataError`, whose `problems` say what is wrong with which file.
    """
    # Imported here, since every command imports this module.
    from needleboard.public.frames import Results
    from needleboard.public.log import shown
    from needleboard.public.view import Scoring, with_citation
    from needleboard.store.loading import load_to_score

    try:
        project = load_to_score(
            Path(root).expanduser(),
            Path(held).expanduser() if held else None,
            open_only=open_only,
            verdicts=True,
        )
        return Results(with_citation(Scoring(project, private=True, preview=open_only).view(), project))
    except DataError as error:
        problems = shown(error.problems)
    except OSError as error:
        problems = [system_problem(error)]
    # Outside the handler, so that it does not carry the unredacted error as its context.
    raise DataError(*problems)
