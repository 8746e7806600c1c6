"""Write docs/commands.md and docs/formats.md from the code."""

import inspect
import json
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from typer.main import get_command

from needleboard.cli import make_app
from needleboard.formats import limits
from needleboard.formats.schemas import FOLDER, MODELS, schema
from needleboard.public import columns
from needleboard.public.model import METRICS

GENERATED = "<!-- Written by `make reference`. Edit the code instead. -->"
FILES = {
    "submission": "submissions/<id>/submission.yaml",
    "result": "submissions/<id>/results.jsonl",
    "manifest": "submissions/<id>/held.json",
    "benchmark": "benchmark/benchmark.yaml",
    "case": "benchmark/cases/<id>.yaml",
    "truth": "truth/<case>.yaml",
    "verdict": "verdicts/<case>.jsonl",
    "entries": "benchmark/entries.yaml",
    "seals": "benchmark/seals.yaml",
    "revision": "benchmark/revisions/<number>.json",
}
FORMATS_INTRO = f"""\
This is format 1. Its JSON Schemas (2020-12) are in `{FOLDER}/`, and every site serves them at that path.
For completion in an editor, start a YAML file with
`# yaml-language-server: $schema=<site>/{FOLDER}/submission.schema.json`. A schema checks one file's shape;
`needleboard validate` also checks fields and files against each other.

Files are UTF-8, with or without a byte-order mark, with any line ends. Field names, case ids, tracks,
conditions and fixed words such as `timeout` may be in any letter case. A YAML value takes the type of its
field, so `version: 1.10` stays `1.10`. A date may be spelled any way that can only mean one day. Repeated
keys are errors. Ids are up to 120 letters, digits, dots, dashes and underscores, and must differ by more
than letter case.

## Limits

| Input | Limit |
|---|---|
| A YAML file | {limits.YAML_BYTES // limits.MIB} MiB, nested {limits.NESTING} deep; \
{limits.YAML_VALUES:,} values and {limits.YAML_TEXT // limits.MIB} MiB with aliases expanded |
| A JSON, JSON Lines or CSV file | {limits.DATA_FILE_BYTES // limits.MIB} MiB; JSON nested 200 deep |
| One line of JSON Lines | {limits.LINE_BYTES // limits.MIB} MiB and {limits.LINE_VALUES:,} values |
| Findings in a row | {limits.FINDINGS_PER_ROW:,}, and the track's own `limits` |
| A patch | {limits.PATCH_BYTES // limits.MIB} MiB |
| A bundle in a pull request | {limits.BUNDLE_BYTES // limits.MIB} MiB and {limits.BUNDLE_FILES:,} files |
| Encrypted results | {limits.DATA_FILE_BYTES // limits.MIB} MiB, and \
{limits.BUNDLE_BYTES // limits.MIB} MiB unpacked |
| Bugs in a case | {limits.BUGS_PER_CASE} |
| Problems reported per file | about {limits.PROBLEMS_PER_FILE} |"""
TABLES = {
    "scores": columns.of_scores(list(METRICS)),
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


def command_sections(command: Any, path: str) -> list[str]:
    if subcommands := getattr(command, "commands", None):
        return [
            part for name, child in subcommands.items() for part in command_sections(child, f"{path} {name}")
        ]
    rows, hints = [], get_type_hints(inspect.unwrap(command.callback))
    for parameter in command.params:
        is_option = parameter.opts[0].startswith("-")
        name = ", ".join(parameter.opts) if is_option else (parameter.metavar or parameter.name.upper())
        plain_default = parameter.default not in (None, False, "") and not callable(parameter.default)
        default = "required" if parameter.required else f"`{parameter.default}`" if plain_default else ""
        kind = hints.get(parameter.name)
        choices = ", ".join(f"`{choice}`" for choice in get_args(kind) if get_origin(kind) is Literal)
        rows.append([f"`{name}`", default, f"{parameter.help or ''} {choices}"])
    return [f"## `{path}`", command.help.strip(), table(["Argument", "Default", "Meaning"], rows)]


def type_of(field: dict[str, Any]) -> str:
    if "$ref" in field:
        name = field["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if options := field.get("anyOf"):
        return " or ".join(type_of(option) for option in options if option.get("type") != "null")
    if values := field.get("enum") or ("const" in field and [field["const"]]):
        return ", ".join(f"`{value}`" for value in values)
    if field["type"] == "array":
        return f"list of {type_of(field['items'])}"
    if field["type"] == "object":
        values = field["additionalProperties"] or next(iter(field["patternProperties"].values()))
        return f"mapping to {type_of(values)}"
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
    commands += command_sections(get_command(make_app()), "needleboard")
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
    return {"commands.md": "\n\n".join(commands) + "\n", "formats.md": "\n\n".join(formats) + "\n"}


if __name__ == "__main__":
    for file, text in pages().items():
        Path(__file__).with_name(file).write_text(text, encoding="utf-8")
