"""Type-checks Python packages with mypy."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import package_managers, pre_commit_config
from oracles.checks.base import Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.python import environments, import_graph, mypy_cache, mypy_config
from oracles.checks.python.environments import View
from oracles.checks.python.mypy_config import Setup
from oracles.checks.tools import Origin, Plan
from oracles.core import globs, languages
from oracles.core.errors import UnavailableError
from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.system import files
from oracles.system.process import Completed

_FORCED_ARGS = (
    *("--no-pretty", "--no-color-output", "--hide-error-context", "--error-summary"),
    *("--show-error-codes", "--show-column-numbers", "--show-error-end", "--soft-error-limit=-1"),
    "--show-traceback",
    *("--no-install-types", "--interactive"),  # Never run pip.
)
"""These come last, to override the config and the project's `args`."""

_TARGET_KEYS = ("files", "packages", "modules")
_HIDDEN = r"(^|/)\.(?!\./)"
"""`mypy .` does not look in hidden folders."""

_ERROR = re.compile(
    r"^(?P<path>[^:\n]+?)(?::(?P<line>\d+))?(?::(?P<column>\d+))?"
    r"(?::(?P<end_line>\d+):(?P<end_column>\d+))?"
    r": error: (?P<message>.*?)(?:  \[(?P<code>[\w-]+)\])?$",
    re.MULTILINE,
)
_SUMMARY = re.compile(r"^(?:Success: no issues found|Found (\d+) errors? in )", re.MULTILINE)
_EXCEPTION = re.compile(r"^(?:\w+\.)*[A-Z]\w+: .*", re.MULTILINE)
_NOT_IN_MODULE = re.compile(r'Module ("[\w.]+" )?has no attribute')
_BLOCKED = "(errors prevented further checking)"
_NEEDS_BASES = re.compile(
    "Source file found twice under different module names"
    "|No parent module|Relative import climbs too many"
)


def _plan(path: str, context: RunContext) -> Plan | None:
    is_code = path.endswith(languages.PYTHON)
    if not (is_code or path.endswith((".ini", ".toml", ".cfg", *pre_commit_config.FILES))):
        return None
    setup = mypy_config.find(path, context)
    if setup is None:
        return None
    entry = setup.hook.entry
    hooks = entry.config if entry else context.root / ".pre-commit-config.yaml"
    configs = (hooks, *filter(None, [setup.config]))
    if not (is_code or context.root / path in configs):
        return None
    options = mypy_config.options(setup.config, context)
    environment = environments.find(setup.folder, context, options.get("python_executable"))
    tool = environment.tool("mypy", path, context)
    if tool.origin is Origin.HOOK:
        # Under pre-commit, mypy sees only the packages that its entry lists.
        environment = environments.Environment(tool.program.with_name("python"))
    if options.get("plugins") and tool.program.parent != environment.python.parent:
        hint = package_managers.install_hint("mypy", "pypi", path, context)
        raise UnavailableError(f"only the project's own mypy can load its plugins; {hint}")
    return environment.plan(tool, setup.folder, *setup.hook.args, configs=configs)


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    setup = mypy_config.find(tree.touched[0], context)
    assert setup
    config = tree.locate(setup.config) if setup.config else None
    config = config if config and config.is_file() else None
    options = mypy_config.options(config, context)
    view = environments.view(tree, plan, context)
    paths = import_graph.in_tree(tree, context)

    with mypy_cache.guarded(view.cache, tree.root, paths) as cache:
        plan = _full_plan(view, config, options, cache)
        if any(map(options.get, _TARGET_KEYS)) or not setup.hook.takes_files:
            findings = list(_findings(context.run(plan), tree, plan))
        else:
            targets = _targets(setup, options, tree, context)
            findings = list(_check_targets(targets, replace(view, plan=plan), tree, context))
    # pre-commit installs those stubs only in its own environment.
    ignored = "import-untyped" if setup.hook.has_own_stubs else None
    yield from (finding for finding in findings if finding.rule != ignored)


def _full_plan(view: View, config: Path | None, options: dict[str, Any], cache: Path) -> Plan:
    plan = view.plan
    assert plan.program
    # mypy targets the Python that runs it, and the bundled mypy does not run on the project's.
    is_foreign = plan.program.parent != view.python.parent and "python_version" not in options
    reports = [key for key in options if key.endswith("_report") or key == "junit_xml"]
    args = (
        *([f"--python-version={view.version}"] if is_foreign else []),
        *plan.args,
        *_FORCED_ARGS,
        f"--config-file={config or ''}",
        f"--python-executable={view.python}",
        f"--cache-dir={cache}",
        *(f"--{key.replace('_', '-')}={view.cache / key}" for key in reports),
    )
    return replace(plan, args=args)


def _targets(setup: Setup, options: dict[str, Any], tree: Tree, context: RunContext) -> list[str]:
    """List the files to pass to mypy, for a project whose config names none."""
    # mypy applies `exclude` only to the files that it finds by itself.
    exclude = options.get("exclude") or []
    patterns = [exclude.strip()] if isinstance(exclude, str) else exclude
    if setup.hook.entry is None:
        patterns = [*patterns, _HIDDEN]
    folder = setup.folder.relative_to(context.root)
    paths = import_graph.in_tree(tree, context)
    present = set(paths)

    def walked(path: str) -> list[str]:
        """List the names that mypy tests on its way to a file: each folder's ends in a slash."""
        relative = os.path.relpath(path, folder)
        return [relative[: end.end()] for end in re.finditer("/|$", relative)]

    def is_checked(path: str) -> bool:
        stem = os.path.splitext(path)[0]
        return (
            mypy_config.find(path, context) == setup
            and setup.hook.matches(context.root / path)
            and not any(re.search(regex, name) for regex in patterns for name in walked(path))
            and not globs.matches(path, context.settings.exclude)
            and present.isdisjoint([f"{path}i", f"{stem}/__init__.py"])  # These would shadow it.
        )

    if all(path.endswith(languages.PYTHON) for path in tree.touched):
        paths = import_graph.affected(paths, tree)
    return list(filter(is_checked, paths))


def _check_targets(
    targets: list[str], view: View, tree: Tree, context: RunContext
) -> Iterator[Finding]:
    plan = view.plan
    assert plan.folder
    listing = view.cache / "targets"
    inherited = dict(plan.env).get("MYPYPATH") or context.env.get("MYPYPATH")

    def run(roots: Sequence[Path], *args: str) -> Completed:
        # Otherwise the project's own code would be missing, or count as a library without types.
        search_path = os.pathsep.join(filter(None, [inherited, *map(str, roots)]))
        env = (*plan.env, ("MYPYPATH", search_path))
        return context.run(replace(plan, env=env), *args, f"@{listing}")

    source = plan.folder / "src"
    roots = view.roots if (source / "__init__.py").exists() else [*view.roots, source]
    for group in import_graph.without_clashes(targets):
        listing.write_bytes(b"\n".join(os.fsencode(tree.root / path) for path in group))
        completed = run(roots)
        if _NEEDS_BASES.search(completed.output_text):
            # A folder without `__init__.py` is imported as a package, perhaps `src` itself.
            bases = view.roots if '"src.' in completed.output_text else roots
            completed = run(bases, "--explicit-package-bases")
        # A module that is only imported may not have been checked before, so old errors look new.
        wanted = set(group)
        for finding in _findings(completed, tree, plan):
            if finding.is_parse_error or finding.path in wanted:
                yield finding


def _findings(completed: Completed, tree: Tree, plan: Plan) -> Iterator[Finding]:
    assert plan.folder
    if "INTERNAL ERROR" in completed.error_text or "Traceback (most" in completed.error_text:
        # The cause, such as a plugin's failed import, comes last.
        causes = _EXCEPTION.findall(f"{completed.output_text}\n{completed.error_text}")
        raise replace(completed, stderr="".join(causes[-1:]).encode() or completed.stderr).failure()
    summary = _SUMMARY.search(completed.output_text)
    errors = list(_ERROR.finditer(completed.output_text))
    blocked = _BLOCKED in completed.output_text
    usual_status = 1 if errors else 0
    completed.expect({2 if blocked else usual_status})
    if summary is None or len(errors) < int(summary[1] or 0):
        raise completed.failure()
    for error in errors:
        is_library = "site-packages/" in error["path"]
        path = None if is_library else tree.relative(error["path"], plan.folder)
        if blocked and not (path and path.endswith(languages.PYTHON) and error["line"]):
            raise completed.failure()
        if path:
            span = _span(error, tree.root / path)
            rule = error["code"] or "error"
            yield Finding("mypy", rule, path, span, error["message"], is_parse_error=blocked)


def _span(error: re.Match[str], file: Path) -> Span:
    line, column = int(error["line"] or 1), int(error["column"] or 1)
    end_line, end_column = int(error["end_line"] or line), int(error["end_column"] or column)
    text = "".join(files.text_or_empty(file).split("\n", line)[line - 1 : line])
    # After a non-ASCII character, each of mypy's parsers counts columns differently.
    if not text[:column].isascii():
        return Span.at(line, len(text) - len(text.lstrip()) + 1)
    if (end_line, end_column) <= (line, column) or not text[:end_column].isascii():
        return Span.at(line, column)
    return Span(line, column, end_line, end_column + 1)


def _is_certain(finding: Finding) -> bool:
    lost_name = finding.rule == "attr-defined" and _NOT_IN_MODULE.match(finding.message)
    return bool(lost_name) or finding.rule in ("name-defined", "used-before-def", "call-arg")


ORACLE = TreeOracle(
    name="mypy", plan=_plan, inspect=_inspect, sources=languages.PYTHON, is_certain=_is_certain
)
