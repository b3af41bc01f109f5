"""The claims of docs/architecture.md that an import contract cannot hold."""

import ast
import re

import pytest

from oracles.checks import registry
from tests.sandbox import CHECKOUT

PACKAGE = CHECKOUT / "oracles"
SOURCES = {
    str(file.relative_to(PACKAGE)): ast.parse(file.read_text()) for file in PACKAGE.rglob("*.py")
}
STARTERS = {"subprocess.Popen", "subprocess.run", "subprocess.check_output", "os.system"}
HOST_WORDS = re.compile(
    r"^CLAUDE[A-Z_]*$|^(Bash|Write|Edit|NotebookEdit)$|\.claude/settings|settings\.local"
    r"|^((Pre|Post)ToolUse\w*|SessionStart|UserPromptSubmit|InstructionsLoaded|SubagentStart|Stop)$"
)


def nodes(kind, *, under=("",), but=()):
    for path, tree in SOURCES.items():
        if path.startswith(under) and not path.startswith(but):
            yield from ((path, node) for node in ast.walk(tree) if isinstance(node, kind))


def strings(**where):
    return [(path, n.value) for path, n in nodes(ast.Constant, **where) if isinstance(n.value, str)]


def test_only_hosts_name_a_hosts_variables_tools_events_and_settings():
    assert any(HOST_WORDS.search(text) for _, text in strings(under=("hosts/",)))
    others = strings(but=("hosts/", "transcripts/claude/"))
    assert [found for found in others if HOST_WORDS.search(found[1])] == []


@pytest.mark.parametrize("package", ["config/", "state/", "engine/"])
def test_the_package_names_no_oracle(package):
    # `[docs]` and `[lsp.NAME]` are tables of the config in their own right.
    names = set(registry.NAMES) - {"docs", "lsp"}
    assert [found for found in strings(under=(package,)) if found[1] in names] == []


def test_only_the_state_package_touches_the_ledgers_database():
    users = {
        path
        for path, node in nodes(ast.ImportFrom, but=("state/",))
        if any(alias.name == "Database" for alias in node.names)
    }
    assert users == set()


def test_only_two_modules_start_programs():
    starters = {path for path, node in nodes(ast.Attribute) if ast.unparse(node) in STARTERS}
    assert starters == {"system/process.py", "daemon/lifecycle.py"}
