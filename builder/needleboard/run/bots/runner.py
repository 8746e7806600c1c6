"""Take each case through its pull request: create, call the bot, wait, collect and delete."""

import json
import secrets
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from needleboard.formats.keys import key_of_all
from needleboard.formats.problems import refusal
from needleboard.formats.prompts import BASE, HEAD
from needleboard.formats.text import counted, fenced
from needleboard.public.log import say
from needleboard.run.journal import Attempt
from needleboard.run.runner import Job, Results, Runner
from needleboard.store.code.checkouts import Checkouts
from needleboard.store.writing.atomic import write_atomic
from needleboard.submit.readers.bots import Bot
from needleboard.submit.readers.output import Place
from needleboard.submit.readers.review_comments import Notice, conclude
from needleboard.system.github import Record

from .branches import INERT_WORKFLOWS, WORKFLOWS, Branches, Commits
from .github import Account
from .ledger import Ledger, Repository
from .posts import Posts

_AT_ONCE = 3
# A bot posts a review in several parts, so it has ended only after this many polls without news.
_QUIET_POLLS = 3
# A bot that has stopped does not always say so. With no time limit, this long a silence ends the wait.
_SILENT_SECONDS = 1800
# GitHub allows 65,536 characters in a pull request's body.
_LONGEST_TASK = 60_000


@dataclass(slots=True)
class _Review:
    job: Job
    commits: Commits
    private: bool
    repository: Repository
    posts: Posts = field(default_factory=Posts)
    quiet_polls: int = 0
    last_news: float | None = None

    @property
    def file(self) -> Path:
        """Where the bot's final posts are saved before the repository is deleted."""
        return self.job.folder / f"answer-{self.repository.key[-12:]}-{self.job.retries}.json"

    @property
    def has_begun(self) -> bool:
        return bool(self.repository.called) or self.file.exists()

    @property
    def is_new(self) -> bool:
        return not (self.has_begun or self.repository.offered)

    @property
    def description(self) -> str:
        """The pull request's body: the task, in a code fence so that `@name` notifies nobody."""
        return fenced(replace(self.job.brief, seconds=self.repository.seconds).task[:_LONGEST_TASK], "text")

    @property
    def is_out_of_time(self) -> bool:
        if seconds := self.job.brief.seconds:
            return time.time() - (self.repository.called or 0) > seconds
        return time.time() - (self.last_news or 0) > _SILENT_SECONDS


@dataclass(slots=True)
class BotRunner(Runner):
    bot: Bot
    account: Account
    ledger: Ledger
    poll_seconds: float
    # Whether open cases get public repositories. Held cases never do.
    public: bool
    # Asks the user to confirm the plan once it is shown, and raises if the answer is no.
    confirm: Callable[[], None]
    # The bot has asked for no new pull request before this time.
    _paused_until: float = 0
    _reviews: dict[tuple[str, int], _Review] = field(default_factory=dict)

    def settings(self) -> list[str]:
        return [self.bot.model_dump_json(include={"logins", "comment", "reviewer"}), *self.ledger.place]

    def prepare(self, jobs: list[Job], checkouts: Checkouts) -> None:
        with self.account.connected():
            reviews, stale = self._plan(jobs, checkouts)
            self._show(reviews, stale)
            for repository in stale:
                self.ledger.remove(repository)
            if self.bot.enable_in:
                self._create_for_enabling(
                    [review for review in reviews if review.is_new], Branches(checkouts)
                )
        self._reviews = {review.repository.slot: review for review in reviews}

    def run(self, jobs: list[Job], checkouts: Checkouts, at_once: int | None) -> Results:
        reviews = [replace(self._reviews[job.case, job.trial], job=job) for job in jobs]
        try:
            with self.account.connected():
                yield from self._review_all(reviews, Branches(checkouts), at_once or _AT_ONCE)
        finally:
            if left := [made for made in self.ledger.all() if made.entry == jobs[0].run_folder.name]:
                number = counted(len(left), "repository", "repositories")
                say(f"Left on GitHub: {number}. Repeating the command uses them; --clean-up deletes them.")

    def read_again(self, made: Attempt, folder: Path, _checkouts: Checkouts) -> Attempt:
        if not (made.saved_as and (folder / made.saved_as).exists()):
            return made
        return self._read(made.blank(), folder / made.saved_as)

    def _plan(self, jobs: list[Job], checkouts: Checkouts) -> tuple[list[_Review], list[Repository]]:
        """A review for each job, and the repositories that no job will need again."""
        entry, run = jobs[0].run_folder.name, _run_id(jobs[0].run_folder)
        made = {each.key: each for each in self.ledger.all() if each.entry == entry}
        branches = Branches(checkouts)
        briefs = {job.case: job.brief for job in jobs}
        changes = {
            case: branches.make(brief, actions=self.bot.needs_actions) for case, brief in briefs.items()
        }
        api, owner = self.ledger.place
        reviews = []
        for job in jobs:
            case, change, slot = checkouts.project.cases[job.case], changes[job.case], (job.case, job.trial)
            private = case.held or not self.public
            key = key_of_all(
                [run, ascii((slot, replace(job.brief, seconds=None).task, private)), change.head]
            )
            repository = made.pop(key, None) or Repository(
                api=api, owner=owner, entry=entry, run=run, slot=slot, key=key
            )
            if job.retries:
                change = branches.again(change, job.brief.title, job.retries)
            if repository.retries != job.retries:
                repository.retries, repository.called = job.retries, None
            reviews.append(_Review(job, change, private, repository))
        slots = {review.repository.slot for review in reviews}
        return reviews, [old for old in made.values() if old.run != run or old.slot in slots]

    def _show(self, reviews: list[_Review], stale: list[Repository]) -> None:
        new = [review for review in reviews if review.is_new]
        if begun := sum(review.has_begun for review in reviews):
            say(f"Going on with {counted(begun, 'pull request')}.")
        if stale:
            say(f"To delete, from a discarded run: {', '.join(old.name for old in stale)}.")
        if not new:
            return
        say(f"To create under {self.account.owner} at {self.account.api}:")
        for review in new:
            kind = "private" if review.private else "PUBLIC"
            files = counted(len(review.commits.paths), "file")
            name = review.job.blank().row.numbered(review.job.case)
            say(f"  a {kind} repository for {name}, changing {files}")
        end = (
            "They stay until --clean-up" if self.bot.enable_in else "Each is deleted once its review is saved"
        )
        say(f"{self.bot.tool} will read their code. {end}.")
        self.confirm()

    def _create_for_enabling(self, new: list[_Review], branches: Branches) -> None:
        """Make every repository, with its base for the bot to index, and stop for the user to enable them."""
        if not new:
            return
        for review in new:
            # Code that GitHub refuses is refused again at its turn, and fails that run.
            self._send(review, branches, {BASE: review.commits.base})
        for review in new:
            say(f"{self.account.owner}/{review.repository.name}")
            review.repository.offered = True
            self.ledger.save(review.repository)
        cause = "it answers only where it is enabled, so nothing is reviewed yet"
        remedy = f"enable the repositories above in {self.bot.enable_in}; then repeat the command"
        raise refusal(self.bot.tool, cause, remedy)

    def _review_all(self, reviews: list[_Review], branches: Branches, at_once: int) -> Results:
        active = [review for review in reviews if review.has_begun]
        waiting = deque(review for review in reviews if not review.has_begun)
        while active or waiting:
            while waiting and len(active) < at_once and time.time() >= self._paused_until:
                review = waiting.popleft()
                if refused := self._start(review, branches):
                    self.ledger.remove(review.repository)
                    yield review.job, refused
                else:
                    active.append(review)
            time.sleep(self.poll_seconds)
            for review in [review for review in active if self._has_ended(review)]:
                active.remove(review)
                self._delete_or_close(review.repository)
                yield review.job, self._read(review.job.blank(), review.file)

    def _delete_or_close(self, made: Repository) -> None:
        """Delete a repository after its review. If the user enabled the bot in it, keep it for a retry."""
        if not made.offered:
            self.ledger.remove(made)
        elif self.ledger.find(made) and (pull := self.account.pull_request(made.name)):
            self.account.close(made.name, pull["number"])

    def _send(self, review: _Review, branches: Branches, commits: dict[str, str]) -> str | None:
        """Push to the review's repository, which is made if need be. Returns why GitHub refuses the code."""
        account, made = self.account, review.repository
        self.ledger.save(made)
        found = self.ledger.find(made) or account.create(made.name, made.description, private=review.private)
        if review.private and not found["private"]:
            remedy = "delete it with --clean-up, and use an owner that can have private repositories"
            raise refusal(found["html_url"], "the repository is not private, so no code was sent", remedy)
        # A case's own workflows would run with the owner's secrets, so Actions are off or they are moved.
        account.set_actions(made.name, enabled=self.bot.needs_actions)
        return branches.push(commits, found["clone_url"], account.git_credentials())

    def _start(self, review: _Review, branches: Branches) -> Attempt | None:
        """Open the pull request and call the bot, in steps that can be repeated after a kill.

        Returns a failed attempt if GitHub refuses the code.
        """
        account, made, bot = self.account, review.repository, self.bot
        if why := self._send(review, branches, {BASE: review.commits.base, HEAD: review.commits.head}):
            refused = review.job.blank()
            refused.fail(f"GitHub refuses its code: {why}")
            return refused
        if not (pull := account.pull_request(made.name)) or pull["state"] == "closed":
            made.seconds = review.job.brief.seconds
            self.ledger.save(made)
            pull = account.open(made.name, review.job.brief.title, review.description)
        number = pull["number"]
        if bot.comment and not self._calls(account.comments(made.name, number)):
            account.comment(made.name, number, bot.comment)
        if bot.reviewer:
            account.request_review(made.name, number, bot.reviewer)
        made.called = time.time()
        self.ledger.save(made)
        return None

    def _has_ended(self, review: _Review) -> bool:
        if review.file.exists():
            return True
        posts = self._poll(review)
        review.quiet_polls = review.quiet_polls + 1 if posts == review.posts else 0
        if not (review.quiet_polls and review.last_news):
            review.last_news = time.time()
        review.posts = posts
        notice = posts.read(self.bot, review.file)[1]
        settled = notice.state in ("done", "failed", "ended") and review.quiet_polls >= _QUIET_POLLS
        if not (settled or review.is_out_of_time):
            return False
        write_atomic(review.file, posts.model_dump_json())
        self._pause_for(notice)
        return True

    def _poll(self, review: _Review) -> Posts:
        name, bot = review.repository.name, self.bot
        if not (self.ledger.find(review.repository) and (pull := self.account.pull_request(name))):
            self.ledger.remove(review.repository)
            raise refusal(
                name, "the repository or its pull request is gone", "repeat the command to make another"
            )
        everyone = self.account.comments(name, pull["number"])
        own = [comment for comment in everyone if comment["user"] and bot.posts_as(comment["user"]["login"])]
        added = (pull["body"] or "").replace("\r\n", "\n").replace(review.description, "").strip()
        if bot.edits_description and added:
            own.append({"body": added, "user": {"login": bot.logins[0]}, "updated_at": pull["updated_at"]})
        checks = self.account.checks(name, review.commits.head, bot.check) if bot.check else []
        if checks and bot.retrying and bot.retrying in (checks[0]["output"]["summary"] or ""):
            checks[0]["status"] = "queued"
        # Findings name the files where the case has them.
        own = json.loads(json.dumps(own).replace(INERT_WORKFLOWS, WORKFLOWS))
        called_at = next(iter(self._calls(everyone)), pull)["created_at"]
        return Posts(comments=own, checks=checks, called_at=called_at, paths=review.commits.paths)

    def _calls(self, comments: list[Record]) -> list[Record]:
        """The comments that call the bot."""
        if not self.bot.comment:
            return []
        return [comment for comment in comments if comment["body"].strip() == self.bot.comment.strip()]

    def _pause_for(self, notice: Notice) -> None:
        if notice.delay:
            self._paused_until = max(self._paused_until, time.time() + notice.delay)
            say(f"{self.bot.tool} asks for a pause. No pull request is opened for {notice.delay} s.")

    def _read(self, made: Attempt, file: Path) -> Attempt:
        made.saved_as = file.name
        output, notice = Posts.model_validate_json(file.read_bytes()).read(self.bot, file)
        if notice.state == "silent":
            made.fail(f"it did not answer; is it enabled on {self.account.owner}'s repositories?")
        else:
            conclude(notice, output, Place(file), unfinished="timeout")
        made.take(output)
        return made


def _run_id(run_folder: Path) -> str:
    """A random id that a resumed run keeps, and that `--restart` replaces."""
    if not (file := run_folder / "id").exists():
        write_atomic(file, secrets.token_hex(8))
    return file.read_text()
