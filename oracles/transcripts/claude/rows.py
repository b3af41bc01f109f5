"""Turns the rows of one transcript file into events."""

import json
import math
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any, BinaryIO

from oracles.transcripts.events import (
    Compaction,
    Event,
    Exit,
    Failure,
    Feedback,
    Prompt,
    Reply,
    Tokens,
    ToolCall,
    ToolResult,
    UnreadRow,
)

Row = dict[str, Any]

ROW_LIMIT = 10_000_000
"""A longer row is counted as broken, so that no file decides how much memory we use."""
_MAX_OPEN_CALLS = 200
_LATEST_TIME = 2**33
_MOST_TOKENS = 2**63

_BOOKKEEPING = {
    *("api-request", "api-request-blob", "api-request-route", "api-request-shape", "atis-latch"),
    *("call-started", "file-history-delta", "file-history-snapshot", "last-prompt", "mode"),
    *("permission-mode", "queue-operation", "tools-used", "progress", "summary", "ai-title"),
    "custom-title",
}
_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_TOTALS = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_SUBJECTS = (
    *("command", "file_path", "notebook_path", "pattern", "query", "url", "description"),
    *("skill", "path", "name"),
)
_SUBAGENT_TOOLS = {"Agent", "Task"}
_CHECKING_HOOKS = ("PreToolUse", "PostToolUse", "Stop", "SubagentStop")
"""The other hooks quote findings too, but those of earlier sessions."""

_OUR_HOOK = re.compile(r"oracles-hook|/oracles_\w+\.py")
_OUR_MESSAGE = re.compile(r"(?:^|: )(oracles: .*)", re.MULTILINE | re.DOTALL)
_HOOK_DENIAL = re.compile(r"PreToolUse:\S+ hook error: ")
_COMMAND_PART = re.compile(r"<command-(?:name|args)>((?:[^<]|<(?!/?command-))*+)")
_WAKES = ("Stop hook feedback", "<task-notification>\n<summary>Stop hook")
_NOT_PROMPTS = (
    *("<task-notification>", "<local-command-", "<bash-std", "<command-name>/compact<"),
    "[Request interrupted by user",
)

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, ArithmeticError, RecursionError)
"""What reading a row of another shape raises."""


def read(stream: BinaryIO) -> Iterator[Row | None]:
    """Yield each row, or `None` for a broken one."""
    while line := stream.readline(ROW_LIMIT):
        if len(line) == ROW_LIMIT and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = stream.readline(ROW_LIMIT)
            yield None
        elif not line.isspace():
            try:
                row = json.loads(line)
            except MALFORMED:
                row = None
            yield row if isinstance(row, dict) else None


def time_of(row: Row | None) -> float:
    """Return the row's time, or 0 if it has none."""
    try:
        moment = datetime.fromisoformat((row or {})["timestamp"]).timestamp()
    except MALFORMED:
        return 0
    return moment if 0 < moment < _LATEST_TIME else 0


def string(value: object) -> str:
    if value is not None and not isinstance(value, str):
        raise TypeError
    return value or ""


class Translator:
    """Translates the rows of one file in their order, and joins each result to its call."""

    def __init__(self) -> None:
        self._open_calls: dict[str, ToolCall] = {}
        self._folder = ""
        """Where the next call starts. A result's own row has the folder that its `cd` led to."""

    def events(self, row: Row | None) -> list[Event]:
        try:
            return [UnreadRow("broken")] if row is None else list(self._translate(row))
        except MALFORMED:
            return [UnreadRow("broken")]

    def _translate(self, row: Row) -> Iterator[Event]:
        kind = row.get("type")
        if kind == "assistant":
            yield from self._assistant(row)
        elif kind == "user":
            yield from self._user(row)
        elif kind == "attachment":
            yield from _attachment(row["attachment"], row)
        elif kind == "system":
            yield from _system(row)
        elif kind == "cost-state":
            yield _exit(row)
        elif kind not in _BOOKKEEPING:
            yield UnreadRow("unknown")

    def _assistant(self, row: Row) -> Iterator[Event]:
        message = row["message"]
        words = _text(message["content"])
        self._folder = string(row.get("cwd"))
        if message.get("model") == "<synthetic>":
            if row.get("isApiErrorMessage"):
                yield Failure("model request", words)
            return
        tokens = _tokens(message.get("usage") or {}, _USAGE)
        answer = words if message.get("stop_reason") == "end_turn" else ""
        reply_id = string(message.get("id") or row.get("uuid"))
        yield Reply(reply_id, string(message.get("model")), tokens, answer)
        for block in _blocks(message["content"], "tool_use"):
            name, fields = string(block["name"]), block["input"]
            subjects = (fields[key] for key in _SUBJECTS if isinstance(fields.get(key), str))
            is_agent = name in _SUBAGENT_TOOLS
            call = ToolCall(string(block["id"]), name, next(subjects, ""), fields, is_agent)
            self._open_calls[call.id] = call
            if len(self._open_calls) > _MAX_OPEN_CALLS:
                del self._open_calls[next(iter(self._open_calls))]
            yield call

    def _user(self, row: Row) -> Iterator[Event]:
        content = row["message"]["content"]
        results = _blocks(content, "tool_result")
        for block in results:
            if call := self._open_calls.pop(block["tool_use_id"], None):
                yield from _result(call, block, row, self._folder)
                self._folder = string(row.get("cwd"))
        if results or row.get("isCompactSummary"):
            return
        text = _text(content)
        if row.get("hookFeedback") or text.startswith(_WAKES):
            yield from _feedback(text)
        elif not row.get("isMeta"):
            yield from _prompt(text, row)


def _result(call: ToolCall, block: Row, row: Row, folder: str) -> Iterator[Event]:
    text, is_error = _text(block.get("content")), bool(block.get("is_error"))
    # A denial may have no preamble, and the errors of our MCP tools start with the same word.
    is_ours = text.startswith("oracles: ") and not call.name.startswith("mcp__")
    by_hook = is_error and (is_ours or bool(_HOOK_DENIAL.match(text)))
    details = row.get("toolUseResult")
    details = details if isinstance(details, dict) else {}
    is_denied = by_hook or bool(row.get("toolDenialKind"))
    yield ToolResult(call, text, is_error, is_denied, details, folder)
    if by_hook:
        yield from _feedback(text)


def _prompt(text: str, row: Row) -> Iterator[Event]:
    if row.get("isSidechain") or text.startswith(_NOT_PROMPTS):
        return
    if text.startswith("<command-"):
        yield Prompt(" ".join(_COMMAND_PART.findall(text)), is_command=True)
    else:
        yield Prompt(text or "(an image or a file)")


def _attachment(item: Row, row: Row) -> Iterator[Event]:
    kind = item["type"]
    if kind == "model_call" and (usage := item.get("came", {}).get("usage")):
        yield Reply(string(row["uuid"]), "", _tokens(usage, _USAGE))
    elif kind == "queued_command":
        text = _text(item.get("prompt"))
        yield from _feedback(text) if text.startswith(_WAKES) else _prompt(text, row)
    elif kind == "hook_non_blocking_error":
        yield Failure(f"{item.get('hookName')} hook", string(item.get("stderr")), is_hook=True)
    elif kind == "hook_cancelled":
        yield Failure(f"{item.get('hookName')} hook", "timed out or was cancelled", is_hook=True)
    elif not string(item.get("hookEvent")).startswith(_CHECKING_HOOKS):
        return
    elif kind == "hook_blocking_error":
        yield from _feedback(item["blockingError"]["blockingError"])
    elif kind == "hook_additional_context":
        for text in item["content"]:
            yield from _feedback(text)
    elif kind == "hook_system_message":
        yield from _feedback(item["content"], to_user=True)


def _system(row: Row) -> Iterator[Event]:
    if row.get("subtype") == "compact_boundary":
        facts = row.get("compactMetadata") or {}
        sizes = (_count(facts.get(key)) for key in ("preTokens", "postTokens"))
        yield Compaction(facts.get("trigger") == "manual", *sizes)
    elif any(_OUR_HOOK.search(string(hook.get("command"))) for hook in row.get("hookInfos", ())):
        yield Feedback()


def _exit(row: Row) -> Exit:
    tokens = Tokens()
    for usage in row["modelUsage"].values():
        tokens = tokens.plus(_tokens(usage, _TOTALS))
    dollars = float(row.get("totalCostUSD", math.nan))
    is_known = math.isfinite(dollars) and not row.get("hasUnknownModelCost")
    return Exit(tokens, round(dollars, 6) if is_known else None)


def _feedback(text: str, *, to_user: bool = False) -> Iterator[Event]:
    if ours := _OUR_MESSAGE.search(text):
        yield Feedback(ours[1], to_user)


def _tokens(usage: Row, keys: tuple[str, ...]) -> Tokens:
    return Tokens(*(_count(usage.get(key)) for key in keys))


def _count(value: Any) -> int:
    number = int(value or 0)
    if not 0 <= number < _MOST_TOKENS:
        raise ValueError
    return number


def _blocks(content: Any, kind: str) -> list[Row]:
    blocks = content if isinstance(content, list) else []
    return [block for block in blocks if block["type"] == kind]


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(block["text"] for block in _blocks(content, "text"))
    return string(content)
