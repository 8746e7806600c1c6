"""The result envelopes and event streams of Claude Code, Codex and Gemini CLI."""

from collections.abc import Callable, Iterable
from typing import Any

from needleboard.formats.problems import quoted

from .output import Place, ToolOutput
from .values import Json, laid_out_as, nested

_CODEX_EVENTS = ("thread.started", "turn.started", "turn.completed", "turn.failed", "item.completed")
_CUT_SHORT = "the agent's events stop before its result"
# Gives the answer, or None after it has recorded a failure.
_Reader = Callable[[list[Json], Place, ToolOutput], Any]


def is_transcript(events: list[Any]) -> bool:
    return _agent_of(events) is not None


def read_transcript(
    events: list[Any], at: Place, output: ToolOutput, read_answer: Callable[[Any, Place, ToolOutput], None]
) -> None:
    agent = _agent_of(events)
    assert agent
    with laid_out_as(f"{agent[0]}'s output", at):
        answer = agent[1](events, at, output)
    if answer is not None:
        read_answer(answer, at.within("answer"), output)


def _agent_of(events: list[Any]) -> tuple[str, _Reader] | None:
    for event in (event for event in events if isinstance(event, dict)):
        kind, session = event.get("type"), "session_id" in event
        if kind in _CODEX_EVENTS:
            return "Codex", _read_codex
        if (kind == "result" and ("subtype" in event or "is_error" in event)) or (
            session and kind in ("system", "assistant")
        ):
            return "Claude Code", _read_claude
        if (kind == "init" and session) or (kind == "result" and "stats" in event):
            return "Gemini CLI", _read_gemini_events
        if (
            kind is None
            and nested(event, "stats", "models") is not None
            and event.keys() & {"response", "error"}
        ):
            return "Gemini CLI", _read_gemini
    return None


def _total(records: Iterable[Json], *names: str) -> int | None:
    """None where nothing was counted, as Codex's reviews count nothing."""
    return int(_checked(sum(record.get(name) or 0 for record in records for name in names)) or 0) or None


def _checked(amount: float | None) -> float | None:
    if amount is not None and not 0 <= amount <= 1e12:
        raise ValueError
    return amount


def _seconds(milliseconds: float | None) -> float | None:
    return None if milliseconds is None else _checked(milliseconds / 1000)


def _of_type(events: list[Json], *kinds: str) -> list[Json]:
    return [event for event in events if event.get("type") in kinds]


def _refuse_several(sessions: int, at: Place) -> None:
    if sessions > 1:
        raise at.refuse("it holds several of the agent's runs", "give each a file of its own")


def _read_claude(events: list[Json], at: Place, output: ToolOutput) -> Any:
    results = _of_type(events, "result")
    _refuse_several(len({result.get("session_id", index) for index, result in enumerate(results)}), at)
    result = results[-1] if results else {}
    # A message comes once for each of its blocks.
    messages = {event["message"].get("id"): event["message"] for event in _of_type(events, "assistant")}
    # `usage` leaves out what subagents used.
    if models := (result.get("modelUsage") or {}).values():
        output.input_tokens = _total(
            models, "inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"
        )
        output.output_tokens = _total(models, "outputTokens")
    else:
        used = [record.get("usage") or {} for record in ([result] if result else messages.values())]
        output.input_tokens = _total(
            used, "input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"
        )
        output.output_tokens = _total(used, "output_tokens")
    output.cost_usd = _checked(result.get("total_cost_usd", result.get("cost_usd")))
    output.seconds = _seconds(result.get("duration_ms"))
    if denied := result.get("permission_denials"):
        output.skip(at, f"the agent was denied {len(denied)} of its tool calls", "check its permissions")
    if not result:
        output.fail(at, _CUT_SHORT)
    elif result.get("is_error") or result.get("subtype", "success") != "success":
        said = result.get("result") or nested(result, "errors", 0) or result.get("subtype")
        output.fail(at, f"the agent failed: {quoted(said)}")
    elif result.get("stop_reason") in ("max_tokens", "refusal"):
        output.fail(at, f"the model stopped for {quoted(result['stop_reason'])}")
    else:
        structured = result.get("structured_output")
        return (result.get("result") or "") if structured is None else structured
    return None


def _read_codex(events: list[Json], at: Place, output: ToolOutput) -> Any:
    _refuse_several(len({event.get("thread_id") for event in _of_type(events, "thread.started")}), at)
    used = [event.get("usage") or {} for event in _of_type(events, "turn.completed")]
    output.input_tokens, output.output_tokens = _total(used, "input_tokens"), _total(used, "output_tokens")
    # An `error` before the turn's end may be a dropped connection that was made again.
    last = nested(_of_type(events, "turn.started", "turn.completed", "turn.failed", "error")[::-1], 0) or {}
    if last.get("type") == "turn.completed":
        items = [event["item"] for event in _of_type(events, "item.completed")]
        return nested(_of_type(items, "agent_message")[::-1], 0, "text") or ""
    said = nested(last, "error", "message") or last.get("message")
    output.fail(at, f"the agent failed: {quoted(said)}" if said else _CUT_SHORT)
    return None


def _read_gemini(events: list[Json], at: Place, output: ToolOutput) -> Any:
    _refuse_several(len(events), at)
    used = [model.get("tokens") or {} for model in events[0]["stats"]["models"].values()]
    output.input_tokens = _total(used, "prompt", "tool")
    output.output_tokens = _total(used, "candidates", "thoughts")
    if error := events[0].get("error"):
        output.fail(at, f"the agent failed: {quoted(nested(error, 'message') or error)}")
        return None
    return events[0].get("response") or ""


def _read_gemini_events(events: list[Json], at: Place, output: ToolOutput) -> Any:
    results = _of_type(events, "result")
    _refuse_several(len(results), at)
    if not results:
        output.fail(at, _CUT_SHORT)
        return None
    stats = results[0].get("stats") or {}
    output.input_tokens = _total([stats], "input_tokens")
    # Only the total counts the model's thoughts.
    written = (_total([stats], "total_tokens") or 0) - (output.input_tokens or 0)
    output.output_tokens = max(written, _total([stats], "output_tokens") or 0) or None
    output.seconds = _seconds(stats.get("duration_ms"))
    errors = [event for event in _of_type(events, "error") if event.get("severity") == "error"]
    if results[0].get("status") != "success" or errors:
        said = (
            nested(results[0], "error", "message") or nested(errors, 0, "message") or results[0].get("status")
        )
        output.fail(at, f"the agent failed: {quoted(said)}")
        return None
    # What it says before a tool call is not its answer.
    parts: list[str] = []
    for event in _of_type(events, "message", "tool_use"):
        if event.get("role") != "assistant" or not event.get("delta"):
            parts.clear()
        if event.get("role") == "assistant":
            parts.append(event["content"])
    return "".join(parts)
