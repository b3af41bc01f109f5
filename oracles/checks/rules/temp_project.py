"""Lays out rules and texts in a temporary folder, as a project that ast-grep can run in."""

import json
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from oracles.checks.rules.discover import Catalogue, Rule
from oracles.checks.rules.rule_files import shown
from oracles.checks.tools import REINSTALL
from oracles.checks.workspace import Workspace
from oracles.core import notebook
from oracles.system import dirs
from oracles.system.process import Completed

_CONFIG = ".oracles-sgconfig.yml"
CONFIG_OPTION = f"--config={_CONFIG}"

_CAUSE = re.compile(r"^╰▻ (.*)", re.MULTILINE)


def program(path: str, workspace: Workspace) -> Path:
    return workspace.tools.find("ast-grep", path, hint=REINSTALL)


@contextmanager
def laid_out(known: Catalogue, workspace: Workspace) -> Iterator[Path]:
    """The folder to put texts in and to run in. The rules lie beside it."""
    parent = dirs.temporary(workspace.env)
    with tempfile.TemporaryDirectory(prefix="oracles-", dir=parent) as temporary:
        tree = Path(temporary, "tree")
        for folder, rules in (("rules", known.rules), ("utilities", known.utilities)):
            for number, rule in enumerate(rules):
                write(tree.parent / f"{folder}/{number}.yml", rule.text)
        write_config(tree, known)
        yield tree


def write_config(tree: Path, known: Catalogue) -> None:
    globs = {"python": [], **known.languages.get("languageGlobs", {})}
    config = {
        **known.languages,
        "ruleDirs": ["../rules"] if known.rules else [],
        "utilDirs": ["../utilities"] if known.utilities else [],
        "languageGlobs": globs | {"python": [*globs["python"], f"*{notebook.SUFFIX}"]},
    }
    # Globs are relative to the config's folder, so it stands among the texts.
    write(tree / _CONFIG, json.dumps(config))


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


def broken(rule: Rule, completed: Completed, workspace: Workspace) -> str:
    return f"{shown(rule.file, workspace)}: the rule `{rule.id}` is broken: {cause(completed)}"


def cause(completed: Completed) -> str:
    return " ".join(_CAUSE.findall(completed.error_text)[-2:]) or str(completed.failure())
