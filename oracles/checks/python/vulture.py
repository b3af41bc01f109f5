"""Finds code that a change has left unused, with vulture.

Most of what vulture reports is a public name or a framework's hook. So we keep only definitions
that lost a mention in this change, and private ones in the changed files.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from oracles.checks import invocations, project_env
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.invocations import Options
from oracles.checks.python import environments, import_graph
from oracles.checks.tools import REINSTALL, Plan
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.core.errors import OraclesError, UnavailableError, UnsupportedError
from oracles.core.finding import Basis, Finding, Severity
from oracles.core.span import Span
from oracles.system import files
from oracles.system.process import Completed

_INVALID_INPUT, _DEAD_CODE = 1, 3

_OPTIONS = Options(valued="--exclude --ignore-names --ignore-decorators --min-confidence")

_MAIN = "import sys; sys.path.append(sys.argv.pop(1)); from vulture.core import main; main()"

_ROW = re.compile(r"(?P<path>.+?):(?P<line>\d+): (?P<message>.+) \(\d+% confidence.*\)")
_UNPARSED = re.compile(r"^Error: Could not read file (.+?\.py) - |^(.+?\.py):", re.MULTILINE)
_UNUSED = re.compile(r"unused (?P<kind>\w+) '(?P<name>\w+)'")
_KINDS = {"function", "method", "property", "class"}
"""Imports and variables are ruff's, and attributes are mostly read from elsewhere."""

_WORD = re.compile(r"\w+")
_DEFINED = re.compile(r"\b(?:def|class) +(\w+)")
_PRIVATE = re.compile(r"^(?:async def|def|class) +(_[^\W_]\w*)", re.MULTILINE)
_QUOTED = re.compile(r"""["'](?:[\w.]+[.:])?(\w+)["']""")
"""A name in a string, as in `getattr`, a setting or an entry point."""

_PLAIN_DECORATORS = {"staticmethod", "classmethod", "property", "cached_property", "cache"}
_PLAIN_DECORATORS |= {"lru_cache", "contextmanager", "asynccontextmanager", "dataclass"}
"""Any other decorator may register the function somewhere."""


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(".py"):
        return None
    program = workspace.find_tool("vulture", "", hint=REINSTALL)
    calls = invocations.in_hooks(path, workspace, "vulture")
    args = calls[0].args(_OPTIONS) if calls else ()
    return Plan(program, args, configs=(workspace.root / "pyproject.toml",))


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    paths = (path for path in import_graph.in_tree(tree, context) if path.endswith(".py"))
    texts = {path: files.text_or_empty(tree.root / path) for path in paths}
    if not tree.changes:
        yield from (finding for finding, _ in _scan(texts, tree, plan, context))
        return

    suspects = _suspects(texts, tree)
    # vulture only matches names, so a file with none of the suspects cannot change its answer.
    texts = {
        path: text
        for path, text in texts.items()
        if path in tree.touched or any(name in text for name in suspects)
    }
    for text in (*texts.values(), context.files.text(tree.root / "pyproject.toml")):
        suspects.difference_update(_QUOTED.findall(text))
    for finding, name in _scan(texts, tree, plan, context):
        if name is None or (name in suspects and not _is_hook(finding, texts[finding.path])):
            yield finding


def _suspects(texts: Mapping[str, str], tree: Tree) -> set[str]:
    """Return the defined names that lost a mention, and the private ones in the touched files."""
    suspects = {name for path in tree.touched for name in _PRIVATE.findall(texts.get(path, ""))}
    before = _words(change.before for change in tree.changes)
    if lost := before - _words(change.after for change in tree.changes):
        for text in texts.values():
            suspects |= lost.keys() & _DEFINED.findall(text)
    return suspects


def _words(sources: Iterable[Source | None]) -> Counter[str]:
    texts = (source.text for source in sources if source and source.suffix == ".py")
    return Counter(word for text in texts for word in _WORD.findall(text))


def _scan(
    texts: Mapping[str, str], tree: Tree, plan: Plan, context: RunContext
) -> Iterator[tuple[Finding, str | None]]:
    """Run vulture, and yield each finding with the unused name, if it has one."""
    if not texts:
        return
    completed, unparsed = _run(texts, tree, plan, context)
    if unparsed and (retry := _on_projects_python(unparsed[0], plan, context)):
        again = _run(texts, tree, retry, context)
        if again[0].status in (0, _DEAD_CODE) and not again[1]:
            completed, unparsed = again
    if unparsed and tree.changes:
        raise UnsupportedError(
            f"the Python that runs it cannot parse {unparsed[0]}; "
            "for newer syntax, the project needs a .venv with its own version of Python"
        )
    silent_status = _INVALID_INPUT if unparsed else 0
    if completed.status != (_DEAD_CODE if completed.output_text else silent_status):
        # Not a crash, which would block: this oracle only advises.
        raise OraclesError(str(completed.failure()))
    for line in completed.output_text.splitlines():
        row = _ROW.fullmatch(line)
        if row is None:
            raise ValueError(line)
        unused = _UNUSED.fullmatch(row["message"])
        if row["path"] in texts and (unused is None or unused["kind"] in _KINDS):
            finding = Finding(
                "vulture",
                f"unused-{unused['kind']}" if unused else "unreachable",
                row["path"],
                Span.at(int(row["line"])),
                row["message"],
                remedy="Delete it, unless something outside this project uses it.",
                severity=Severity.ADVISE,
            )
            yield finding, unused["name"] if unused else None


def _run(
    texts: Mapping[str, str], tree: Tree, plan: Plan, context: RunContext
) -> tuple[Completed, list[str]]:
    """Run vulture, and list the files that it could not parse."""
    completed = context.run(project_env.isolated(plan, tree, context), "--", *texts)
    names = map("".join, _UNPARSED.findall(completed.error_text))
    paths = (tree.relative(name, tree.root) for name in names)
    return completed, [path for path in paths if path and path in texts]


def _on_projects_python(path: str, plan: Plan, context: RunContext) -> Plan | None:
    """Plan to run our copy of vulture on the project's Python, which knows the project's syntax."""
    try:
        python = environments.find((context.root / path).parent, context).python
    except UnavailableError:
        return None
    # Imported late, since it is slow to load and seldom needed.
    from importlib.metadata import distribution

    packages = str(distribution("vulture").locate_file(""))
    return replace(plan, program=python, args=("-ISBc", _MAIN, packages, *plan.args))


def _is_hook(finding: Finding, text: str) -> bool:
    """Check whether the definition has a decorator that may register it."""
    # vulture places a definition at its first decorator.
    head = _DEFINED.split(text.split("\n", finding.span.line - 1)[-1], maxsplit=1)[0]
    return not _PLAIN_DECORATORS.issuperset(re.findall(r"@(?:\w+\.)*(\w+)", head))


ORACLE = TreeOracle(
    name="vulture",
    plan=_plan,
    inspect=_inspect,
    basis=Basis.GUESS,
    reads_packages=False,
    is_light=True,
)
