"""The text of a new rule and of its examples."""

import math
import re
from collections.abc import Sequence

import yaml

from oracles.authoring.from_commit import BugFix
from oracles.checks.rules.discover import Rule
from oracles.core.tables import table

ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,99}")
"""An id is also a file's name, and a word in an `ast-grep-ignore` comment."""

_TODO = "TODO:"

# Not `severity: off`, which is easy to forget to remove, and which `ast-grep test` skips.
_UNFINISHED = """\
# An empty `any` matches nothing. Replace it: https://ast-grep.github.io/reference/rule.html
rule:
  any: []
"""


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)

    def analyze_scalar(self, scalar: str) -> yaml.emitter.ScalarAnalysis:
        # A block can hold tabs, but PyYAML would make one long quoted line of a Go function.
        analysis = super().analyze_scalar(scalar)
        if not scalar.startswith("\t"):
            analysis.allow_block = super().analyze_scalar(scalar.replace("\t", "t")).allow_block
        return analysis


_Dumper.add_representer(str, _Dumper.represent_text)


def rule(rule_id: str, language: str, bug_fix: BugFix | None) -> str:
    metadata = {"postmortem": f"{_TODO} what went wrong, and why nothing caught it"}
    fields: dict[str, object] = {
        "id": rule_id,
        "language": language,
        "severity": "error",
        "message": f"{_TODO} what is wrong with the code that {rule_id} flags",
        "note": f"{_TODO} what to do instead",
        "metadata": metadata,
    }
    if bug_fix:
        commit = bug_fix.commit
        metadata |= {"fix": commit.id, "date": commit.date, "subject": commit.subject}
        fields["message"] = f"This repeats the bug that {commit.short_id} fixed: {commit.subject}"
        fields["files"] = list(bug_fix.globs)
    return _dump(fields) + _UNFINISHED


def examples(rule_id: str, valid: Sequence[str], invalid: Sequence[str]) -> str:
    valid = list(valid) or [f"{_TODO} code that the rule must accept"]
    invalid = list(invalid) or [f"{_TODO} code that the rule must flag"]
    return _dump({"id": rule_id, "valid": valid, "invalid": invalid})


def is_unfinished(rule: Rule) -> bool:
    return rule.fields.get("rule") == {"any": []}


def is_placeholder(text: str) -> bool:
    return text.startswith(_TODO)


def is_unwritten(note: str) -> bool:
    """Return whether a remedy is a TODO. A rule about such comments may well mention them."""
    return re.match(r"\s*(?:TODO|FIXME|TBD)\s*(?:[:.(-]|$)", note, re.IGNORECASE) is not None


def is_postmortem(rule: Rule) -> bool:
    return "postmortem" in table(rule.fields, "metadata")


def _dump(fields: dict[str, object]) -> str:
    return yaml.dump(fields, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf)
