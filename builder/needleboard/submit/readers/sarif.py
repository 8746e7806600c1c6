"""Read findings from SARIF 2.1.0."""

import re
from functools import cached_property
from urllib.parse import unquote

from needleboard.formats.problems import quoted

from .output import Place, ToolOutput
from .values import Json, nested

_NOT_PROBLEMS = ("pass", "notApplicable", "informational")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,4})\}")
_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z][\w+.-]*:")
_LONGEST_MESSAGE = 100_000


def is_log(value: Json) -> bool:
    return "runs" in value and ("version" in value or "sarif" in str(value.get("$schema")).lower())


def read_log(log: Json, at: Place, output: ToolOutput) -> None:
    """Add the results of all of a log's runs."""
    if not str(log.get("version", "2.1")).startswith("2.1"):
        raise at.refuse(f"SARIF version {quoted(log['version'])} is not supported", "write SARIF 2.1.0")
    if not log["runs"]:
        output.fail(at, "the SARIF log has no runs")
    here = at
    try:
        for number, run in enumerate(log["runs"] or ()):
            here = run_at = at.within("runs").within(number)
            reader = _Run(run, output)
            if cause := reader.failure():
                output.fail(here, cause)
            for index, result in enumerate(run.get("results") or ()):
                here = run_at.within("results").within(index)
                reader.read(result, here)
    except (AttributeError, TypeError, KeyError):
        raise here.refuse("not laid out as SARIF 2.1.0", "check it with a SARIF validator") from None


class _Run:
    def __init__(self, run: Json, output: ToolOutput) -> None:
        self.run = run
        self.output = output
        self.driver: Json = nested(run, "tool", "driver") or {}
        self.extensions: list[Json] = nested(run, "tool", "extensions") or []

    @cached_property
    def rules_by_id(self) -> dict[str, Json]:
        components = (*self.extensions, self.driver)
        return {rule.get("id"): rule for component in components for rule in component.get("rules") or ()}

    def failure(self) -> str | None:
        for invocation in self.run.get("invocations") or ():
            for name in ("toolConfigurationNotifications", "toolExecutionNotifications"):
                for notification in invocation.get(name) or ():
                    descriptor = self.descriptor(notification.get("descriptor") or {})
                    level = notification.get("level") or nested(descriptor, "defaultConfiguration", "level")
                    # A level that SARIF does not have, such as `fatal`, must not pass for a clean run.
                    if str(level or "warning").lower() not in ("none", "note", "warning"):
                        text = _message(notification.get("message") or {}, descriptor, self.driver)
                        return f"`{name}` has an error" + (f", {quoted(text)}" if text else "")
            if invocation.get("executionSuccessful") is False:
                return "`executionSuccessful` is false"
        if self.run.get("results") is None:
            return "`results` is null or absent, which means that the tool failed"
        return None

    def descriptor(self, reference: Json) -> Json:
        """What the tool declares about one kind of notification."""
        component = nested(self.extensions, nested(reference, "toolComponent", "index")) or self.driver
        declared = component.get("notifications") or []
        by_id = (kind for kind in declared if "id" in reference and kind.get("id") == reference["id"])
        return nested(declared, reference.get("index")) or next(by_id, {})

    def read(self, result: Json, at: Place) -> None:
        if reason := _not_a_finding(result):
            self.output.skip(at, reason)
            return
        component = nested(self.extensions, nested(result, "rule", "toolComponent", "index")) or self.driver
        rule_id = result.get("ruleId") or nested(result, "rule", "id")
        rule = (
            nested(component, "rules", result.get("ruleIndex"))
            or nested(component, "rules", nested(result, "rule", "index"))
            or self.rules_by_id.get(rule_id, {})
        )
        places = [location.get("physicalLocation") for location in result.get("locations") or ()]
        places = [place for place in places if place]
        if len(places) > 1:
            self.output.skip(at, "it has several locations", "the finding is kept at the first")
        region = nested(places, 0, "region") or {}
        if region and "startLine" not in region:
            self.output.skip(at, "its region has offsets but no lines", "the finding is kept without a line")
        self.output.add_diagnostic(
            at,
            _message(result.get("message") or {}, rule, component),
            self.path(nested(places, 0, "artifactLocation") or result.get("analysisTarget") or {}),
            region.get("startLine"),
            region.get("endLine"),
            suggested_fix=_fix(nested(result, "fixes", 0) or {}),
            rule=rule_id or rule.get("id"),
            severity=result.get("level") or nested(rule, "defaultConfiguration", "level"),
        )

    def path(self, location: Json) -> str | None:
        if "uri" not in location:
            location = nested(self.run, "artifacts", location.get("index"), "location") or {}
        uri = location.get("uri")
        if not uri:
            return None
        bases = self.run.get("originalUriBaseIds") or {}
        # Bounded, since bases can name each other in a loop.
        for _ in range(min(len(bases), 32)):
            location = bases.get(location.get("uriBaseId")) or {}
            if _ABSOLUTE.match(uri) or not location.get("uri"):
                break
            uri = f"{location['uri'].removesuffix('/')}/{uri}"
        # `file:` addresses are decoded where every path is cleaned.
        return str(uri) if uri.lower().startswith("file:/") else unquote(uri)


def _not_a_finding(result: Json) -> str | None:
    if result.get("kind") in _NOT_PROBLEMS:
        return f"its kind is `{result['kind']}`"
    if result.get("baselineState") == "absent":
        return "it is no longer found"
    states = [suppression.get("status", "accepted") for suppression in result.get("suppressions") or ()]
    return "it is suppressed" if states and all(state == "accepted" for state in states) else None


def _message(message: Json, rule: Json, component: Json) -> str:
    written = message.get("text") or message.get("markdown")
    template: str = (
        written
        or nested(rule, "messageStrings", message.get("id"), "text")
        or nested(component, "globalMessageStrings", message.get("id"), "text")
        or nested(rule, "shortDescription", "text")
        or ""
    )
    arguments = message.get("arguments") or []
    # Most tools do not double the braces in a message that takes no arguments.
    if written and not arguments:
        return template
    room = _LONGEST_MESSAGE

    def filled(found: re.Match[str]) -> str:
        nonlocal room
        if found[1] is None:
            return found[0][0]
        argument = nested(arguments, int(found[1]))
        text = found[0] if argument is None or room < 0 else str(argument)
        room -= len(text)
        return text

    return _PLACEHOLDER.sub(filled, template)


def _fix(fix: Json) -> str | None:
    """The replacement code or, where a fix only deletes, its description."""
    changes = (change.get("replacements") or () for change in fix.get("artifactChanges") or ())
    inserted = (
        nested(replacement, "insertedContent", "text") for change in changes for replacement in change
    )
    code = "\n".join(filter(None, inserted))
    return code if code.strip() else nested(fix, "description", "text")
