"""Instructions that have outgrown what an agent heeds."""

import re
from collections.abc import Iterator

from oracles.config.settings import DocsSettings
from oracles.documents.document import Document, Role
from oracles.documents.validate import Flaw

_SHOUTED = re.compile(r"\b(?:CRITICAL|CRITIQUE)\b")
_BUDGETS = {
    Role.AGENT: ("agent_lines", "Move what it knows into notes that name it in `agents:`."),
    Role.INSTRUCTIONS: ("claude_md_lines", "Move what concerns some files into a rule or a spec."),
    Role.RULE: ("rule_lines", "Split it by `paths`, or turn what can be checked into a check."),
}


def flaws(document: Document, settings: DocsSettings) -> Iterator[Flaw]:
    if document.role is None:
        return
    if document.role in _BUDGETS:
        key, remedy = _BUDGETS[document.role]
        most, length = getattr(settings, key), len(document.text.rstrip("\n").split("\n"))
        if length > most:
            yield Flaw("too-long", 1, f"It has {length} lines, and `{key}` allows {most}", remedy)
    count = sum(bool(_SHOUTED.search(line)) for line in document.prose)
    if count > settings.critical:
        message = f"{count} instructions are CRITICAL, and `critical` allows {settings.critical}"
        yield Flaw("too-many-critical", 1, message, "Keep the word for the few that are.")
