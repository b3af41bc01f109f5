"""Which lints a project denies.

`--cap-lints` turns them all into warnings, but the compiler still says where each got its level.
It says so only the first time, so the later diagnostics of a crate are read by the earlier ones.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

_LISTED = re.compile(r"^ *([\w:-]+) +(?:deny|forbid) ", re.MULTILINE)
_FLAG = re.compile(r"(?:command line with|implied by) `-([WDF]) ")
_GROUP = re.compile(r"implied by `#\[\w+\(([\w:]+)\)\]`")
_ATTRIBUTE = re.compile(r"\b(warn|deny|forbid)\s*\(")


def denied_by_default(listing: str) -> frozenset[str]:
    """From what `rustc -W help` prints."""
    return frozenset(name.replace("-", "_") for name in _LISTED.findall(listing))


@dataclass(frozen=True)
class Levels:
    """Is asked about the warnings of one crate, in the order that they came."""

    defaults: frozenset[str]
    text: Callable[[str], str]
    _seen: defaultdict[str, set[bool]] = field(default_factory=lambda: defaultdict(set))

    def denies(self, lint: str, diagnostic: dict[str, Any]) -> bool:
        for note in diagnostic["children"]:
            if (denied := self._says(lint, note)) is not None:
                self._seen[lint].add(denied)
                return denied
        return self._always_denied(lint)

    def _says(self, lint: str, note: dict[str, Any]) -> bool | None:
        message = note["message"]
        if message == "the lint level is defined here":
            return self._is_denying_attribute(note["spans"][0])
        if message.endswith(" on by default"):
            return lint in self.defaults
        if flag := _FLAG.search(message):
            return flag[1] != "W"
        group = _GROUP.search(message)
        return self._always_denied(group[1]) if group else None

    def _always_denied(self, name: str) -> bool:
        """Whether it was seen denied and never warned of: with both, either may apply."""
        return self._seen[name] == {True}

    def _is_denying_attribute(self, span: dict[str, Any]) -> bool:
        *above, line = self.text(span["file_name"]).split("\n")[: span["line_start"]]
        start, end = span["column_start"] - 1, span["column_end"] - 1
        levels = _ATTRIBUTE.findall("\n".join([*above, line[:start]]))
        denied = bool(levels) and levels[-1] != "warn"
        self._seen[line[start:end]].add(denied)
        return denied
