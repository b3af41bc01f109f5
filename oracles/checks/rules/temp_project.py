"""Builds a temporary ast-grep project from a catalogue of rules."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oracles.checks.rules.discover import Catalogue, Rule
from oracles.checks.rules.rule_files import shown
from oracles.checks.tools import REINSTALL
from oracles.checks.workspace import Workspace
from oracles.core import notebook
from oracles.system import dirs, temp_tree
from oracles.system.deadline import Deadline
from oracles.system.process import Completed

_CONFIG = ".oracles-sgconfig.yml"
CONFIG_OPTION = f"--config={_CONFIG}"

_CAUSE = re.compile(r"^╰▻ (.*)", re.MULTILINE)


def program(path: str, workspace: Workspace) -> Path:
    return workspace.find_tool("ast-grep", path, hint=REINSTALL)


@contextmanager
def laid_out(catalogue: Catalogue, workspace: Workspace) -> Iterator[Path]:
    """Yield the folder to write texts in and run ast-grep from. The rules are beside it."""
    texts = {
        f"{folder}/{number}.yml": rule.text
        for folder, rules in (("rules", catalogue.rules), ("utilities", catalogue.utilities))
        for number, rule in enumerate(rules)
    }
    with temp_tree.create(texts, dirs.temporary(workspace.env), Deadline()) as parent:
        tree = parent / "tree"
        write_config(tree, catalogue)
        yield tree


def write_config(tree: Path, catalogue: Catalogue) -> None:
    globs = {"python": [], **catalogue.languages.get("languageGlobs", {})}
    config = {
        **catalogue.languages,
        "ruleDirs": ["../rules"] if catalogue.rules else [],
        "utilDirs": ["../utilities"] if catalogue.utilities else [],
        "languageGlobs": globs | {"python": [*globs["python"], f"*{notebook.SUFFIX}"]},
    }
    # Globs are relative to the config's folder, so it goes beside the texts.
    temp_tree.write(tree / _CONFIG, json.dumps(config))


def broken(rule: Rule, completed: Completed, workspace: Workspace) -> str:
    return f"{shown(rule.file, workspace)}: the rule `{rule.id}` is broken: {cause(completed)}"


def cause(completed: Completed) -> str:
    return " ".join(_CAUSE.findall(completed.error_text)[-2:]) or str(completed.failure())
