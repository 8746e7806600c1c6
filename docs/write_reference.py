"""Write docs/commands.md and docs/formats.md from the code."""

import inspect
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from typer.main import get_command

from needleboard.cli import make_app
from needleboard.formats import limits
from needleboard.formats.schemas import FOLDER, MODELS, schema
from needleboard.formats.tasks import FIND, FIX
from needleboard.public import columns
from needleboard.public.model import METRICS
from needleboard.review.subjects import SUBJECTS
from needleboard.submit.readers.bots import known_bots
from needleboard.submit.readers.expressions import MoreFunctions
from needleboard.submit.readers.json_formats import JsonFormat, known_formats
from needleboard.submit.readers.reading import BUILT_IN
from needleboard.submit.readers.usual_names import NAMES
from needleboard.system.testing.restoring import TEST_FILES, TEST_SETTINGS

GENERATED = "<!-- Written by `make reference`. Edit the code instead. -->"
FILES = {
    "submission": "submissions/<id>/submission.yaml",
    "result": "submissions/<id>/results.jsonl",
    "manifest": "submissions/<id>/held.json",
    "benchmark": "benchmark/benchmark.yaml",
    "repositories": "benchmark/repositories.yaml",
    "case": "benchmark/cases/<id>.yaml",
    "truth": "truth/<case>.yaml",
    "verdict": "verdicts/<case>.jsonl",
    "entries": "benchmark/entries.yaml",
    "arrivals": "benchmark/arrivals.yaml",
    "seals": "benchmark/seals.yaml",
    "revision": "benchmark/revisions/<number>.json",
}
FORMATS_INTRO = f"""\
This is format 1. Its JSON Schemas (2020-12) are in `{FOLDER}/`, and every site serves them at that path.
For completion in an editor, start a YAML file with
`# yaml-language-server: $schema=<site>/{FOLDER}/submission.schema.json`. A schema checks one file's shape;
`needleboard validate` also checks fields and files against each other.

- Files are UTF-8. They may have a byte-order mark, and any kind of line end.
- Field names, case ids, tracks, conditions and fixed words such as `timeout` may be in any letter case.
- A YAML value takes the type of its field, so `version: 1.10` stays `1.10`.
- You may write a date in any way that can mean only one day.
- A key may not appear twice.
- An id has up to 120 letters, digits, dots, dashes and underscores. Two ids must differ by more than case.

## Limits

| Input | Limit |
|---|---|
| A YAML file | {limits.YAML_BYTES // limits.MIB} MiB, nested {limits.NESTING} deep; \
{limits.YAML_VALUES:,} values and {limits.YAML_TEXT // limits.MIB} MiB with aliases expanded |
| A JSON, JSON Lines or CSV file | {limits.DATA_FILE_BYTES // limits.MIB} MiB; JSON nested 200 deep |
| One line of JSON Lines | {limits.LINE_BYTES // limits.MIB} MiB and {limits.LINE_VALUES:,} values |
| Findings in a row | {limits.FINDINGS_PER_ROW:,}, and the track's own `limits` |
| A patch | {limits.PATCH_BYTES // limits.MIB} MiB |
| A log | {limits.LOG_BYTES // limits.MIB} MiB |
| One entry, on open and on held cases each | {limits.BUNDLE_RUNS:,} runs, counting missing ones; \
{limits.BUNDLE_FINDINGS:,} findings; {limits.BUNDLE_LOG_BYTES // limits.MIB} MiB of logs; \
{limits.REPEATED_PATCH_BYTES // limits.MIB} MiB of patches that further rows name again |
| A bundle in a pull request | {limits.BUNDLE_BYTES // limits.MIB} MiB and {limits.BUNDLE_FILES:,} files |
| Encrypted results | {limits.DATA_FILE_BYTES // limits.MIB} MiB, and \
{limits.BUNDLE_BYTES // limits.MIB} MiB unpacked |
| An encrypted entry's open rows, and its held rows | {limits.DATA_FILE_BYTES // 2 // limits.MIB} MiB each |
| Bugs in a case | {limits.BUGS_PER_CASE} |
| Problems reported per file | about {limits.PROBLEMS_PER_FILE} |"""
ARGUMENTS = ["Argument", "Default", "Meaning"]
TABLES = {
    "scores": columns.of_scores(list(METRICS)),
    "run_outcomes": columns.of_run_outcomes([FIND, FIX]),
    "runs": columns.RUNS,
    "findings": columns.FINDINGS,
    "outcomes": columns.of_outcomes(["language", "severity"]),
    "breakdowns": columns.BREAKDOWNS,
}


def table(headings: list[str], rows: list[list[str]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(
        f"| {' | '.join(' '.join(cell.split()).replace('|', chr(92) + '|') for cell in line)} |"
        for line in lines
    )


def listed(words: Iterable[object]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def link(heading: str) -> str:
    return f"[{heading}](#{heading.lower().replace(' ', '-')})"


def commands_of(command: Any, path: str) -> Iterator[tuple[str, Any]]:
    """Each command that can be run, with the words that call it."""
    if subcommands := getattr(command, "commands", None):
        for name, child in subcommands.items():
            yield from commands_of(child, f"{path} {name}")
    else:
        yield path, command


def choices_of(kind: Any) -> list[str]:
    if get_origin(kind) is Literal:
        return list(get_args(kind))
    return [choice for part in get_args(kind) for choice in choices_of(part)]


def parameter_row(parameter: Any, kind: Any) -> list[str]:
    choices = choices_of(kind)
    if not parameter.opts[0].startswith("-"):
        names = [parameter.metavar or parameter.name.upper()]
    elif parameter.is_flag:
        names = [*parameter.opts, *parameter.secondary_opts]
    else:
        value = parameter.metavar or "|".join(choices) or ("N" if int in (kind, *get_args(kind)) else "VALUE")
        names = [f"{name} {value}" for name in parameter.opts]
    default = parameter.opts[0] if parameter.default is True else parameter.default
    plain_default = default not in (None, False, "") and not callable(default)
    shown = "required" if parameter.required else f"`{default}`" if plain_default else ""
    return [listed(names), shown, parameter.help or ""]


def command_sections() -> list[str]:
    """A section for each command. A group of options that an earlier command has is linked, not repeated."""
    commands = dict(commands_of(get_command(make_app()), "needleboard"))
    sections, written = [", ".join(map(link, commands)) + "."], {}
    for path, command in commands.items():
        hints, groups = get_type_hints(inspect.unwrap(command.callback)), defaultdict(list)
        for parameter in command.params:
            groups[parameter.rich_help_panel].append(parameter_row(parameter, hints.get(parameter.name)))
        sections += [f"## `{path}`", command.help.strip(), table(ARGUMENTS, groups.pop(None))]
        if shared := [title for title, rows in groups.items() if written.get(title) == rows]:
            sections.append(f"It also takes the options under {' and '.join(map(link, shared))}.")
        for title, rows in groups.items():
            if title not in shared:
                written[title] = rows
                sections += [f"### {title}", table(ARGUMENTS, rows)]
    return sections


def question_sections() -> list[str]:
    rows = [
        [f"`{name}`", subject.ask, listed(choice.word for choice in (*subject.further, *subject.choices))]
        for name, subject in SUBJECTS.items()
    ]
    return [
        "## Questions",
        "`record` takes answers to all of these. `review` and `judge` ask those that `--ask` names.",
        table(["Name", "Question", "Answers"], rows),
    ]


def built_in_sections() -> list[str]:
    """The names, bots and paths that the program knows by itself."""
    names = [[meaning.replace("_", " "), listed(known.split())] for meaning, known in NAMES.items()]
    bots = [
        [f"`{name}`", bot.tool, f"`{bot.comment}`" if bot.comment else "A review request", listed(bot.logins)]
        for name, bot in known_bots().items()
    ]
    protected = [["Always", listed(TEST_FILES)], ["Unless the human fix changes it", listed(TEST_SETTINGS)]]
    formats = BUILT_IN | {name: known.title for name, known in known_formats().items()}
    functions = [
        [
            f"`{name.removeprefix('_func_')}({', '.join([*inspect.signature(run).parameters][1:])})`",
            run.__doc__,
        ]
        for name, run in vars(MoreFunctions).items()
        if name.startswith("_func_")
    ]
    return [
        "## Formats of a tool's output",
        "[`--format`](bundling.md#formats) takes these names.",
        table(["Name", "Format"], [[f"`{name}`", title] for name, title in formats.items()]),
        "### Describing a format",
        f"{JsonFormat.__doc__} If a field needs a number and gets a list, the list is added up. "
        "If it needs text, the list is joined.",
        model_table(JsonFormat.model_json_schema()),
        "These functions are added to JMESPath's own.",
        table(["Function", "Result"], functions),
        "## Field names in a tool's output",
        "[`run` and `bundle`](bundling.md) know these, in any letter case, with or without spaces and "
        "underscores. A dot leads into a nested object.",
        table(["Meaning", "Names, best first"], names),
        "## Review bots",
        "[`run --bot`](bots.md) knows these.",
        table(["Name", "Tool", "Called by", "Logins"], bots),
        "## Protected paths",
        "[`verify`](verifying.md) undoes a patch's changes to these paths, and to those in a case's "
        "`protect`. It also restores any `.sh` script that a test command names, and any top-level Python "
        "module that the patch deletes. If the patch adds a top-level module with the name of pytest or of "
        "a standard module, `verify` removes it.",
        table(["When", "Paths"], protected),
    ]


def type_of(field: dict[str, Any]) -> str:
    if "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if options := field.get("anyOf"):
        return " or ".join(type_of(option) for option in options if option.get("type") != "null")
    if values := field.get("enum") or ("const" in field and [field["const"]]):
        return listed(values)
    if field["type"] == "array":
        return f"list of {type_of(field['items'])}"
    if field["type"] == "object":
        values = field["additionalProperties"] or next(iter(field["patternProperties"].values()))
        return "mapping" if values is True else f"mapping to {type_of(values)}"
    return field.get("format") or ("text" if "string" in field["type"] else field["type"])


def model_table(model: dict[str, Any]) -> str:
    rows = []
    for name, field in model["properties"].items():
        default = "" if field.get("default") in (None, [], {}) else f"`{json.dumps(field['default'])}`"
        rows.append(
            [
                f"`{name}`",
                type_of(field),
                "required" if name in model.get("required", ()) else default,
                field["description"],
            ]
        )
    return table(["Field", "Type", "Default", "Meaning"], rows)


def pages() -> dict[str, str]:
    commands = ["# Commands", GENERATED, "Exit code 0 is success, 1 is bad data and 2 is misuse."]
    commands += command_sections() + question_sections()
    formats, described = ["# File formats", GENERATED, FORMATS_INTRO], set()
    for name in MODELS:
        whole = schema(name)
        formats += [f"## `{FILES[name]}`", *([model_table(whole)] if "properties" in whole else [])]
        for title, part in whole.get("$defs", {}).items():
            if title not in described:
                described.add(title)
                formats += [f"### {title}", part["description"], model_table(part)]
    formats += [
        "## Tables",
        "The [DataFrames](python.md) and the site's CSV downloads. What is unknown is empty.",
    ]
    for name, of_table in TABLES.items():
        rows = [[f"`{column}`", meaning] for column, (_, meaning) in of_table.items()]
        formats += [f"### `{name}`", table(["Column", "Meaning"], rows)]
    formats += built_in_sections()
    return {"commands.md": "\n\n".join(commands) + "\n", "formats.md": "\n\n".join(formats) + "\n"}


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")
