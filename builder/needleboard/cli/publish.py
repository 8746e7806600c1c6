"""`needleboard publish`."""

from pathlib import Path
from typing import Annotated

import typer

from needleboard.formats.problems import Problem, raise_errors, refusal
from needleboard.maintain.publishing.plan import SCOPES, Plan
from needleboard.maintain.publishing.steps import WORKFLOW, SetUp, Step
from needleboard.maintain.starting import owner_and_name, remote_of
from needleboard.public.log import say
from needleboard.store.cases import load_valid_cases
from needleboard.store.held.held_rows import readable_held_rows
from needleboard.store.loading import find_problems
from needleboard.store.parsing.files import enclosing_repository
from needleboard.store.project import named_held_folder, require_held_folder
from needleboard.system.clone import Clone
from needleboard.system.github import GitHub
from needleboard.system.model_variables import EFFORT_VARIABLE, ENDPOINT_VARIABLE, HOW_TO_SET, MODEL_VARIABLE

from .model_options import ModelOptions, model_names
from .options import HERE, Held, Root, confirm, misuse


def publish(
    repository: Annotated[str, typer.Argument(metavar="OWNER/NAME", help="Its repository on GitHub.")],
    held_repository: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="The private repository for the held folder. Default: that folder's `origin`, or NAME-held.",
        ),
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print every step, with no network.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Say what is missing, and change nothing.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Go ahead without asking.")] = False,
    root: Root = HERE,
    held: Held = None,
) -> None:
    """Put a benchmark on GitHub, so that each merged entry is ranked by itself. It needs GITHUB_TOKEN."""
    wanted = _set_up(root.resolve(), held, repository, held_repository)
    github = GitHub(say, SCOPES)
    plan = Plan(github, wanted)
    if dry_run:
        _list("The whole set-up:", [step for step in plan.steps() if step.do])
        return
    with github.connected():
        say(f"Acting as {plan.user}.")
        missing = [step for step in plan.steps() if not step.is_done()]
        if not (wanted.variables or MODEL_VARIABLE in plan.environment.variables()):
            say(f"No model is set, so entries will wait for a person. To give them one, {HOW_TO_SET}.")
        if not missing:
            say(f"{wanted.repository} lacks nothing.")
            return
        by_hand = [step for step in missing if not step.do]
        if check or by_hand:
            _list(*(("Missing:", missing) if check else ("Nothing was changed. Do this first:", by_hand)))
            raise typer.Exit(1)
        raise_errors(_obstacles(wanted))
        _list("To do:", missing)
        if not yes:
            confirm("Go ahead?", "changed")
        for number, step in enumerate(missing, 1):
            assert step.do
            step.do()
            say(f"Step {number} is done.")
        plan.start_a_run()
    say("Keep the token, since GitHub deletes the deploy keys that a token made when that is deleted.")
    say(f"Publish has started: https://github.com/{wanted.repository}/actions/workflows/{WORKFLOW}")
    say(f"In a few minutes the site will be at {load_valid_cases(wanted.root).benchmark.url}")


def _obstacles(wanted: SetUp) -> list[Problem]:
    """Nothing held may be pushed even once. A merged bundle stops nothing, as a build sets it aside."""
    project, problems = find_problems(wanted.root, None, wanted.held_folder)
    for name, bundle in project.bundles.items():
        if readable_held_rows(project, bundle):
            cause, remedy = "its rows on held cases are readable", f"run `needleboard encrypt {name}`"
            problems.append(Problem(wanted.root / "submissions" / name, cause, remedy))
    listed = Clone(wanted.root).answer("ls-tree", "-z", "--name-only", "HEAD", "submissions/") or ""
    merged = [wanted.root / path for path in listed.split("\0") if path]
    return [problem for problem in problems if not any(map(Path(problem.file).is_relative_to, merged))]


def _list(heading: str, steps: list[Step]) -> None:
    say(heading)
    for number, step in enumerate(steps, 1):
        say(f"{number:3}. {step.title}.")


def _set_up(root: Path, held: Path | None, repository: str, held_name: str | None) -> SetUp:
    if not (named := owner_and_name(repository)):
        raise typer.BadParameter("write it as OWNER/NAME", param_hint="the repository")
    owner, name = named
    if (outer := enclosing_repository(root)) not in (None, root):
        raise refusal(root, f"it lies in the git repository {outer}", "move it to a folder of its own")
    project, folder = load_valid_cases(root), None
    if project.held_cases() or named_held_folder(project, held):
        folder = require_held_folder(project, held).resolve()
    if folder and not folder.is_relative_to(root):
        origin = owner_and_name(remote_of(folder) or "")
        given = held_name or (origin[1] if origin else f"{name}-held")
        held_owner, held_name = owner_and_name(given) or owner_and_name(f"{owner}/{given}") or ("", "")
        if held_owner.casefold() != owner.casefold() or held_name.casefold() == name.casefold():
            misuse("held-repository", f"name another repository of {owner}")
    else:
        folder = held_name = None
    variables, key = {}, None
    if models := model_names(None):
        settings = ModelOptions().settings(len(models))
        variables = {MODEL_VARIABLE: ",".join(models), ENDPOINT_VARIABLE: str(settings.address)}
        variables |= {EFFORT_VARIABLE: settings.reasoning_effort} if settings.reasoning_effort else {}
        key = settings.key
    return SetUp(
        root=root,
        owner=owner,
        name=name,
        held_folder=folder,
        held_name=held_name,
        variables=variables,
        model_key=key,
    )
