"""Go modules, through `go vet`, which also says what does not compile."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from oracles.checks import project_env
from oracles.checks.base import Sample, Tree, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.errors import OraclesError, UnavailableError
from oracles.core.finding import Finding

_COMMENT = re.compile(r"//.*")
_USE = re.compile(r"^\s*use\s*(?:\(([^)]*)\)|(.+))", re.MULTILINE)
_REPLACEMENT = re.compile(r"=>(.*)")
_WORD = re.compile(r'"([^"]+)"|(\S+)')
_NAME = "go-vet"
_INPUTS = (*languages.GO, "go.mod", "go.sum", "go.work")
_OFFLINE = (
    *(("GOTOOLCHAIN", "local"), ("GOPROXY", "off"), ("GOSUMDB", "off")),
    ("GONOPROXY", "none"),  # Private modules would be fetched past the proxy.
)

_OBSTACLES = {
    r"requires go >= ": "this Go is older than the project needs; install a newer one",
    r"inconsistent vendoring": "the vendor folder is out of date; run `go mod vendor`",
    r"updates to go\.mod needed|missing go\.sum entry": "go.mod is not tidy; run `go mod tidy`",
    r"disabled by GOPROXY=off": "a dependency is not downloaded; run `go mod download`",
}

_REPORT = re.compile(r"^\{(?:\}|$.*?^\})$", re.MULTILINE | re.DOTALL)
_POSITION = r"(?P<file>.+?):(?P<line>\d+)(?::(?P<column>\d+))?"
_ERROR = re.compile(rf"^(?:vet: |(?![#\s])){_POSITION}: (?P<message>.*(?:\n\t.*)*)", re.MULTILINE)


def _modules_used_by(go_work: Path, workspace: Workspace) -> list[Path]:
    """The folders of the modules in a go.work."""
    return _folders(_USE, go_work, workspace)


def _modules_replacing(module: Path, tree: Tree, context: RunContext) -> list[Path]:
    """The folders of the modules that get `module` from its folder, through `replace`."""
    return [
        manifest.parent
        for manifest in project_env.find_files(tree, "go-vet", context, "go.mod")
        if module in _folders(_REPLACEMENT, manifest, context)
    ]


def _detach_workspace(go_work: Path, copy: Tree, workspace: Workspace) -> None:
    """Lets the go.work of a private copy find what lies outside it, and write only inside it."""

    def anchored(word: re.Match[str]) -> str:
        name = word[1] or word[2]
        live = copy.live / go_work.parent.relative_to(copy.root)
        target = Path(os.path.normpath(live / name))
        leaves = name.startswith("..") and not target.is_relative_to(copy.live)
        return json.dumps(str(target), ensure_ascii=False) if leaves else word[0]

    sums = go_work.with_name("go.work.sum")
    texts = {
        go_work: _WORD.sub(anchored, workspace.files.text(go_work)),
        sums: workspace.files.text(sums),
    }
    for file, text in texts.items():
        file.write_text(text)


def _folders(directive: re.Pattern[str], file: Path, workspace: Workspace) -> list[Path]:
    matches = directive.finditer(_COMMENT.sub("", workspace.files.text(file)))
    words = (word for match in matches for word in _WORD.findall("".join(match.groups(""))))
    return [Path(os.path.normpath(file.parent / "".join(word))) for word in words]


def _plan(path: str, workspace: Workspace) -> Plan | None:
    if not path.endswith(_INPUTS) or "testdata" in path.split("/"):
        return None
    config, go_work = (
        workspace.nearest(path, "go.mod", "go.work"),
        workspace.nearest(path, "go.work"),
    )
    if config is None:
        return None
    if go_work and (
        path.endswith("go.work") or config.parent in _modules_used_by(go_work, workspace)
    ):
        config = go_work
    elif config.name == "go.work":
        return None
    program = workspace.tools.find("go", path, hint="install Go", allow_bundled=False)
    return Plan(program, env=_OFFLINE, folder=config.parent, configs=(config,))


def _inspect(tree: Tree, plan: Plan, context: RunContext) -> Iterator[Finding]:
    (config,) = plan.configs
    if config.name == "go.work" and tree.locate(config).exists():
        # In a workspace, Go writes go.work.sum whatever it is told.
        with project_env.private_copy(tree, context) as copy:
            go_work = copy.locate(config)
            members = _modules_used_by(go_work, context)
            _detach_workspace(go_work, copy, context)
            yield from _vet(go_work.parent, members, go_work, copy, plan, context)
    elif tree.locate(config.with_name("go.mod")).exists():
        module = tree.locate(config.parent)
        for folder in dict.fromkeys([module, *_modules_replacing(module, tree, context)]):
            yield from _vet(folder, [folder], None, tree, plan, context)
    elif config.name == "go.work":
        raise UnavailableError("there is no go.work")


def _vet(
    folder: Path,
    members: list[Path],
    work: Path | None,
    tree: Tree,
    plan: Plan,
    context: RunContext,
) -> Iterator[Finding]:
    patterns = [
        f"./{each.relative_to(folder)}/..." for each in members if each.is_relative_to(folder)
    ]
    # Spelt out, since GOFLAGS may allow it to rewrite go.mod, or to share results between trees.
    mode = "vendor" if (folder / "vendor/modules.txt").exists() else "readonly"
    args = ("vet", "-json", f"-mod={mode}", "-trimpath=false", *plan.args, *patterns)
    # Left to look for a go.work, a nested worktree would find that of its main checkout.
    env = (*plan.env, ("GOWORK", str(work or "off")), ("PWD", str(folder)))
    completed = context.run(replace(plan, args=args, env=env, folder=folder)).expect({0, 1})
    for sign, reason in _OBSTACLES.items():
        if completed.status and re.search(sign, completed.error_text):
            raise UnavailableError(reason)

    def finding(rule: str, position: re.Match[str], message: str) -> Iterator[Finding]:
        path = tree.relative(position["file"], folder)
        if path and (tree.root / path).is_file():
            line, column = int(position["line"]), int(position["column"] or 1)
            place = project_env.span_in_file(tree.root / path, line, column, "utf-8", context)
            yield Finding(_NAME, rule, path, place, " ".join(message.split()))

    errors = [
        each
        for match in _ERROR.finditer(completed.error_text if completed.status else "")
        for each in finding("compile", match, match["message"])
    ]
    is_empty = "no packages to vet" in completed.error_text
    if _REPORT.sub("", completed.output_text).strip() or (
        completed.status and not (errors or is_empty)
    ):
        raise completed.failure()
    # A package that does not compile is not vetted, nor are those that import it.
    firsts = {error.path: error for error in reversed(errors)}
    found = [replace(error, is_parse_error=error == firsts[error.path]) for error in errors]
    # The reports went to stderr before Go 1.26.
    for rule, position, message in _reported(f"{completed.output_text}\n{completed.error_text}"):
        found += finding(rule, position, message)
    # A package is vetted once more with its tests.
    yield from dict.fromkeys(found)


def _reported(output: str) -> Iterator[tuple[str, re.Match[str], str]]:
    for report in _REPORT.findall(output):
        for package, analyzers in json.loads(report).items():
            for rule, rows in analyzers.items():
                if "error" in rows:
                    raise OraclesError(f"{rule} could not analyse {package}: {rows['error']}")
                for row in rows:
                    if position := re.fullmatch(_POSITION, row["posn"]):
                        yield rule, position, row["message"]


ORACLE = TreeOracle(
    name=_NAME, plan=_plan, inspect=_inspect, sample=Sample(version_option="version")
)
