"""Checks Go modules with `go vet`, which also reports compile errors."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from oracles.checks import go_constraints, project_env
from oracles.checks.base import Sample, Tree, TreeOracle, Uncompiled
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.errors import NotInstalledError, OraclesError, UnavailableError
from oracles.core.finding import Finding

_COMMENT = re.compile(r"//.*")
_USE = re.compile(r"^\s*use\s*(?:\(([^)]*)\)|(.+))", re.MULTILINE)
_REPLACEMENT = re.compile(r"=>(.*)")
_WORD = re.compile(r'"([^"]+)"|(\S+)')
_NAME = "go-vet"
_INPUTS = (*languages.GO, "go.mod", "go.sum", "go.work")
OFFLINE = (
    *(("GOTOOLCHAIN", "local"), ("GOPROXY", "off"), ("GOSUMDB", "off")),
    ("GONOPROXY", "none"),  # Private modules would bypass the proxy setting.
)

_TOO_OLD = "requires go >= "
_INSTALL_REASONS = {
    r"inconsistent vendoring": "the vendor folder is out of date; run `go mod vendor`",
    r"updates to go\.mod needed|missing go\.sum entry": "go.mod is not tidy; run `go mod tidy`",
    r"disabled by GOPROXY=off": "a dependency is not downloaded; run `go mod download`",
}

_REPORT = re.compile(r"^\{(?:\}|$.*?^\})$", re.MULTILINE | re.DOTALL)
_POSITION = r"(?P<file>.+?):(?P<line>\d+)(?::(?P<column>\d+))?"
_ERROR = re.compile(rf"^(?:vet: |(?![#\s])){_POSITION}: (?P<message>.*(?:\n\t.*)*)", re.MULTILINE)


def _dependents(module: Path, tree: Tree, context: RunContext) -> Iterator[Path]:
    """Yield the go.mod of each module with a `replace` directive that points at `module`."""
    for manifest in project_env.find_files(tree, _NAME, context, "go.mod"):
        if module in _folders(_REPLACEMENT, manifest, context):
            yield manifest


def _detach_workspace(go_work: Path, copy: Tree, workspace: Workspace) -> None:
    """Rewrite a copy's go.work so that Go finds outside modules but writes only in the copy."""

    def make_absolute(word: re.Match[str]) -> str:
        name = word[1] or word[2]
        live = copy.live / go_work.parent.relative_to(copy.root)
        target = Path(os.path.normpath(live / name))
        is_outside = name.startswith("..") and not target.is_relative_to(copy.live)
        return json.dumps(str(target), ensure_ascii=False) if is_outside else word[0]

    sums = go_work.with_name("go.work.sum")
    texts = {
        go_work: _WORD.sub(make_absolute, workspace.files.text(go_work)),
        sums: workspace.files.text(sums),
    }
    for file, text in texts.items():
        file.write_text(text)


def _folders(directive: re.Pattern[str], file: Path, workspace: Workspace) -> list[Path]:
    """List the folders that `directive` names in a go.mod or go.work."""
    matches = directive.finditer(_COMMENT.sub("", workspace.files.text(file)))
    words = (word for match in matches for word in _WORD.findall("".join(match.groups(""))))
    return [Path(os.path.normpath(file.parent / "".join(word))) for word in words]


def _plan_vet(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(_INPUTS) or "testdata" in path.split("/"):
        return None
    config = workspace.nearest(path, "go.mod", "go.work")
    if config is None:
        return None
    go_work = workspace.nearest(path, "go.work")
    members = _folders(_USE, go_work, workspace) if go_work else []
    if go_work and (path.endswith("go.work") or config.parent in members):
        config = go_work
    elif config.name == "go.work":
        return None
    program = workspace.find_tool("go", path, hint="install Go", allow_bundled=False)
    return Plan(program, env=OFFLINE, folder=config.parent, configs=(config,))


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding | Uncompiled]:
    (config,) = plan.configs
    if config.name == "go.work" and tree.locate(config).exists():
        # In a workspace, Go writes go.work.sum regardless of flags.
        with project_env.private_copy(tree, context) as copy:
            go_work = copy.locate(config)
            members = _folders(_USE, go_work, context)
            _detach_workspace(go_work, copy, context)
            yield from _vet(go_work, members, copy, plan, context)
    elif tree.locate(config.with_name("go.mod")).exists():
        module = tree.locate(config.parent)
        dependents = () if tree.is_retry else _dependents(module, tree, context)
        for manifest in dict.fromkeys([module / "go.mod", *dependents]):
            yield from _vet(manifest, [manifest.parent], tree, plan, context)
    elif config.name == "go.work":
        raise UnavailableError("there is no go.work")
    elif tree.is_trial:
        raise UnavailableError("there is no module to try it on")


def _vet(
    config: Path, modules: list[Path], tree: Tree, plan: Plan, context: RunContext
) -> Iterator[Finding | Uncompiled]:
    """Vet `modules` from the folder of `config`, which is a go.mod or a go.work."""
    folder = config.parent
    inside = [module for module in modules if module.is_relative_to(folder)]
    # A retry's plan names its packages.
    patterns = [f"./{module.relative_to(folder)}/..." for module in inside if not tree.is_retry]
    # Explicit flags, since GOFLAGS may let Go rewrite go.mod or share results between trees.
    mode = "vendor" if (folder / "vendor/modules.txt").exists() else "readonly"
    args = ("vet", "-json", f"-mod={mode}", "-trimpath=false", *plan.args, *patterns)
    # Without GOWORK, a nested worktree would find the go.work of its main checkout.
    go_work = str(config) if config.name == "go.work" else "off"
    env = (*plan.env, ("GOWORK", go_work), ("PWD", str(folder)))
    completed = context.run(replace(plan, args=args, env=env, folder=folder)).expect({0, 1})
    errors_text = completed.error_text if completed.status else ""
    require_installed(errors_text)

    def in_project(rule: str, position: re.Match[str], message: str) -> Iterator[Finding]:
        path = tree.relative(position["file"], folder)
        if path and (tree.root / path).is_file():
            line, column = int(position["line"]), int(position["column"] or 1)
            span = project_env.span_in_file(tree.root / path, line, column, "utf-8", context)
            yield Finding(_NAME, rule, path, span, " ".join(message.split()))

    errors: list[Finding] = []
    for match in _ERROR.finditer(errors_text):
        errors += in_project("compile", match, match["message"])
    is_explained = errors or "no packages to vet" in errors_text
    if _REPORT.sub("", completed.output_text).strip() or (completed.status and not is_explained):
        raise completed.failure()
    # A package that does not compile is not vetted, nor are those that import it.
    firsts = {error.path: error for error in reversed(errors)}
    findings = [replace(error, is_parse_error=error == firsts[error.path]) for error in errors]
    # The reports went to stderr before Go 1.26.
    for rule, position, message in _parse(f"{completed.output_text}\n{completed.error_text}"):
        findings += in_project(rule, position, message)
    # Go vets a package a second time with its tests, which repeats findings.
    yield from dict.fromkeys(findings)
    if tree.changes and not tree.is_retry:
        listing = replace(plan, args=("list", f"-mod={mode}"), env=env, folder=folder)
        yield from go_constraints.left_out(inside, tree, plan, listing, context)


def require_installed(errors: str) -> None:
    """Raise if Go's errors say that something has to be installed or downloaded first."""
    if _TOO_OLD in errors:
        raise UnavailableError("this Go is older than the project needs; install a newer one")
    for pattern, reason in _INSTALL_REASONS.items():
        if re.search(pattern, errors):
            raise NotInstalledError(reason)


def _parse(output: str) -> Iterator[tuple[str, re.Match[str], str]]:
    for report in _REPORT.findall(output):
        for package, analyzers in json.loads(report).items():
            for rule, rows in analyzers.items():
                if "error" in rows:
                    raise OraclesError(f"{rule} could not analyse {package}: {rows['error']}")
                for row in rows:
                    if position := re.fullmatch(_POSITION, row["posn"]):
                        yield rule, position, row["message"]


VET = TreeOracle(
    name=_NAME,
    plan=_plan_vet,
    inspect=_inspect,
    sample=Sample(version_option="version"),
    sources=languages.GO,
    embeds=("",),
)
