"""Changes the value of a JSON text, and keeps the layout and the comments of all that stays."""

import json
import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from typing import Any

from oracles.core import jsonc

_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder()
_REMOVED = object()


@dataclass(frozen=True)
class _Member:
    """An item of a list or an object, as it is written."""

    lead: str
    """The space and the comments before it."""
    label: str
    """Its key and the colon, in an object."""
    text: str
    trail: str = ""
    """What stands between it and its comma."""


def rewrite(text: str, value: Any) -> str:
    """Return `text` with `value` in place of its own. A new file is indented by two spaces."""
    plain = jsonc.as_json(text)
    if not plain.strip():
        return f"{text}{_dump(value, '', '  ')}\n"
    indent = re.search(r'^[ \t]+(?=")', plain, re.MULTILINE)
    start, end = _skip_space(plain, 0), len(plain.rstrip())
    step = indent[0] if indent else "  "
    return text[:start] + _rewrite(text[start:end], value, "", step) + text[end:]


def _rewrite(text: str, new: Any, margin: str | None, step: str) -> str:
    """Rewrite one value. `margin` is the indentation of its line, or `None` within a line."""
    old = json.loads(jsonc.as_json(text))
    if old == new:
        return text
    if type(old) is not type(new) or not isinstance(new, dict | list):
        return _dump(new, margin, step)
    members, tail = _split(text)
    inner = None
    if members and (indents := re.findall(r"\n([ \t]*)", members[-1].lead)):
        inner = indents[-1]
    elif not members and margin is not None:
        inner, tail = margin + step, tail if "\n" in tail else f"{tail}\n{margin}"

    kept: list[_Member] = []
    comments = ""
    for index, key, value in _pair_up(old, new):
        if index is None:
            # A comment at the end of the last line stays on that line.
            comments, tail = comments + tail.rstrip(), tail[len(tail.rstrip()) :]
            label = "" if key is None else f"{_dump(key, None, step)}: "
            lead = f"\n{inner}" if inner is not None else " " * bool(kept)
            member = _Member(lead, label, _dump(value, inner, step))
        elif value is _REMOVED:
            comments += members[index].lead.rstrip() + members[index].trail.rstrip()
            continue
        else:
            member = members[index]
            member = replace(member, text=_rewrite(member.text, value, inner, step))
        kept.append(replace(member, lead=_after_comments(comments, member.lead)))
        comments = ""
    body = ",".join(member.lead + member.label + member.text + member.trail for member in kept)
    tail = _after_comments(comments, tail)
    return text[0] + body + (tail if kept or tail.strip() else "") + text[-1]


def _pair_up(old: Any, new: Any) -> list[tuple[int | None, str | None, Any]]:
    """List each member's old position, its key, and its new value or `_REMOVED`."""
    pairs: list[tuple[int | None, str | None, Any]] = []
    if isinstance(new, dict):
        pairs += [(index, key, new.get(key, _REMOVED)) for index, key in enumerate(old)]
        return pairs + [(None, key, new[key]) for key in new if key not in old]
    matcher = SequenceMatcher(None, list(map(json.dumps, old)), list(map(json.dumps, new)))
    for _, start, end, new_start, new_end in matcher.get_opcodes():
        values = new[new_start:new_end]
        for index in range(start, end):
            pairs.append((index, None, values.pop(0) if values else _REMOVED))
        pairs += [(None, None, value) for value in values]
    return pairs


def _split(text: str) -> tuple[list[_Member], str]:
    """Return the members of a list or an object, and what follows the last one."""
    plain, position = jsonc.as_json(text), 1
    members: list[_Member] = []
    while (start := _skip_space(plain, position)) < len(plain) - 1:
        value = start
        if plain[0] == "{":
            colon = _skip_space(plain, _DECODER.raw_decode(plain, start)[1])
            value = _skip_space(plain, colon + 1)
        end = _DECODER.raw_decode(plain, value)[1]
        comma = _skip_space(plain, end)
        member = _Member(text[position:start], text[start:value], text[value:end])
        if plain[comma] != ",":
            return [*members, member], text[end:-1]
        members.append(replace(member, trail=text[end:comma]))
        position = comma + 1
    return members, text[position:-1]


def _after_comments(comments: str, space: str) -> str:
    needs_line_end = "//" in comments.rpartition("\n")[2] and not space.startswith("\n")
    return comments + "\n" * needs_line_end + space


def _skip_space(text: str, position: int) -> int:
    match = _SPACE.match(text, position)
    assert match
    return match.end()


def _dump(value: Any, margin: str | None, step: str) -> str:
    text = json.dumps(value, indent=None if margin is None else step, ensure_ascii=False)
    # Half of a surrogate pair can only be written as an escape.
    return text.replace("\n", f"\n{margin}").encode(errors="backslashreplace").decode()
