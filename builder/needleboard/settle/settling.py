"""Verify, judge and record. What fails leaves entries provisional, and stops nothing else."""

import datetime
from dataclasses import dataclass, field, replace
from pathlib import Path

from needleboard.formats.problems import DataError, raise_errors, refusal
from needleboard.formats.text import code_span
from needleboard.formats.verdict import Judge
from needleboard.maintain.arrivals import load_with_arrivals
from needleboard.maintain.rescoring import Rescoring, dropped_entries
from needleboard.maintain.revising import record_revision, rescore_to_record
from needleboard.public.log import Log, report
from needleboard.review.panel import Panel
from needleboard.review.queue import Queue, Scope
from needleboard.review.spending import Budget
from needleboard.store.loading import load_project
from needleboard.store.project import Project
from needleboard.store.writing.transaction import transaction
from needleboard.system.endpoint import Settings
from needleboard.verify.handover import import_verdicts
from needleboard.verify.progress import Progress
from needleboard.verify.verifying import Options, fix_cases, verify_cases

from .pushing import Repositories
from .standings import Report, moved, standings
from .waiting import waits

_MOST_RACES = 5
_ACCEPT = (
    "The truth or the rules have changed, and the site stays as it is until that is accepted. Start Publish "
    'with a reason, or run `needleboard settle --accept "REASON"`.'
)
_ANSWER_FIRST = "The correction is not recorded yet, since it reopened questions. Accept it again after this:"
_ESTIMATES = "The model failed on questions that change no rank, so some figures are estimates. See the log."


@dataclass(kw_only=True)
class Settling:
    """One run. `reason` accepts a correction, and `verified` has the results of checks made elsewhere."""

    root: Path
    held: Path | None
    reason: str | None
    verified: Path | None
    models: list[Judge]
    settings: Settings | None
    budget: Budget
    report: Report = field(default_factory=Report)
    # What happened, for the log.
    news: list[str] = field(default_factory=list)
    _panel: Panel | None = None

    def run(self, *, push: bool) -> None:
        try:
            if push:
                self._settle_and_push()
            else:
                self._record(self._verify_and_judge(self._load()))
        except DataError as error:
            # No figure is shown, since its revision may have been taken back.
            stopped = f"Settling stopped at {code_span(error.problems[0].redacted())}."
            self.news, self.report = [], Report(to_do=[stopped, *self.report.to_do])
            raise

    def _settle_and_push(self) -> None:
        repositories = Repositories(load_project(self.root, self.held, bundles=False, verdicts=False))
        for _ in range(_MOST_RACES):
            # Pushing first shows that verdicts can be saved, before any model is paid for them.
            repositories.push_verdicts()
            project = self._load()
            if repositories.push_verdicts():
                continue
            try:
                waiting = self._verify_and_judge(project)
            finally:
                has_pulled = repositories.push_verdicts()
            if not has_pulled:
                self._record(waiting)
                if repositories.push_revision():
                    return
        raise refusal(self.root, "others kept pushing, so only the verdicts were saved", "run it again")

    def _load(self) -> Project:
        """Arrivals are recorded first, since they decide which entries are admitted, and so worth judging."""
        with transaction(self.root, "settle") as change:
            return load_with_arrivals(change, self.root, self.held)

    def _verify_and_judge(self, project: Project) -> dict[str, list[str]]:
        """Returns what each entry still waits for."""
        try:
            if self.verified:
                import_verdicts(project, self.verified)
            elif names := [name for name in fix_cases(project) if project.truth[name].checks]:
                verify_cases(project, names, Options(), Progress(Log(project), names))
        except DataError as error:
            # The entries that this holds up are named at the end.
            report(error.problems)
        entries = frozenset(
            name for name, bundle in project.bundles.items() if not bundle.submission.withdrawn
        )
        if not entries:
            return {}
        queue = Queue(project, ranks := Scope(submissions=entries))
        if self.settings:
            panel = Panel(project, self.settings, self.models, budget=self.budget, counted_only=True)
            # Ranks come first, in case the cap leaves nothing for the other figures.
            for scope in (ranks, replace(ranks, pairs="figures")):
                queue.scope = scope
                panel.answer(queue)
            queue.scope, self._panel = ranks, panel
            if panel.answered or panel.has_failed:
                panel.say_outcome()
        return waits(queue, self.models, self.budget)

    @property
    def _models_did_their_part(self) -> bool:
        """False if no model is set, if none answered, or if the run's cap stopped them."""
        panel = self._panel
        return (
            bool(panel and (panel.answered or not panel.has_failed))
            and "run" not in self.budget.over.values()
        )

    def _record(self, waiting: dict[str, list[str]]) -> None:
        with transaction(self.root, "settle") as change:
            # The files are read again under the lock, since they may have changed while the models worked.
            project, rescoring = rescore_to_record(change, self.root, self.held, records=False)
            last, view = rescoring.last, rescoring.after
            self.news, self.report = [], Report(to_do=_to_do(rescoring, waiting))
            if self._panel and self._panel.has_failed and not self.report.to_do:
                self.report.to_do.append(_ESTIMATES)
            # An erratum is permanent, so it should have the scores that the correction leads to.
            is_too_early = rescoring.unsettled and not self._models_did_their_part
            if last and rescoring.corrects and (is_too_early or not self.reason):
                # No figure is shown, since it would be under truth that the site does not have.
                self.report.to_do.insert(0, _ANSWER_FIRST if self.reason else _ACCEPT)
                return
            # Before the first entry there is nothing to cite, and cases may still come and go.
            if not (rescoring.is_worth_recording(self.reason) and (last or self.reason or view.entries)):
                news = [f"Nothing has changed since revision {last.number}." if last else "No entry yet."]
            else:
                raise_errors(dropped_entries(project, last, may_delete=bool(self.reason)))
                revision = record_revision(change, project, rescoring, self.reason, datetime.date.today())
                news = [f"Recorded revision {revision.number}."]
        self.report.entries = standings(view)
        self.news = news + [
            self.report.entries[name].text for name in moved(last.boards if last else [], view)
        ]


def _to_do(rescoring: Rescoring, waiting: dict[str, list[str]]) -> list[str]:
    view = rescoring.after
    provisional = [
        name for name, entry in view.entries.items() if entry.unranked != "withdrawn" and not entry.settled
    ]
    return [
        *(
            f"{code_span(name)} waits for {reason}"
            for name in provisional
            for reason in waiting.get(name, ["another run."])
        ),
        *(
            f"{code_span(name)} is not scored: {code_span(why)}. Have it repaired, or remove it."
            for name, why in view.not_scored.items()
        ),
    ]
