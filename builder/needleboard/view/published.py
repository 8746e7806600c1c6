"""The view that may be published: only of truth and rules that are on the record."""

from pathlib import Path

from needleboard.load.revisions import load_revisions, revision_file
from needleboard.load.truth import changed_since_sealed
from needleboard.load.whole import load_project
from needleboard.problems import DataError, Problem, raise_errors
from needleboard.view.model import PublicView
from needleboard.view.public import public_view
from needleboard.view.state import unrecorded

_RECORD_IT = 'run `needleboard rescore` to see the effect, then `needleboard rescore --accept "REASON"`'


def published_view(root: Path, held: Path | None = None, *, open_only: bool = False) -> PublicView:
    """Load, check and score a benchmark for its site."""
    project = load_project(root, held, open_only=open_only)
    revisions = load_revisions(project)
    if revisions and (changed := unrecorded(project, revisions[-1])):
        number = revisions[-1].number
        cause = f"{' and '.join(changed)} changed after revision {number}"
        raise DataError(Problem(revision_file(project.folder, number), cause, _RECORD_IT))
    raise_errors(changed_since_sealed(project))
    return public_view(project, revisions)
