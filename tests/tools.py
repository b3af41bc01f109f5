"""The real tools that adapters are tested against. `.ci/install-tools` installs them."""

import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

from tests.sandbox import CHECKOUT

_NODE_MODULES = CHECKOUT / ".tools/node_modules"
_ANALYZER = CHECKOUT / ".tools/analyzer"
_FOLDERS = (
    _NODE_MODULES / ".bin",
    CHECKOUT / ".tools/conda/bin",
    CHECKOUT / ".tools/agents/node_modules/.bin",
    CHECKOUT / ".tools/gitea/bin",
    CHECKOUT / ".tools/postgres/bin",
)
_NODE_LINTERS = CHECKOUT / ".tools/node-linters/node_modules"
_LINTER_FOLDERS = (
    CHECKOUT / ".tools/linters/bin",
    CHECKOUT / ".tools/conda-linters/bin",
    _NODE_LINTERS / ".bin",
)

_RUNNERS = CHECKOUT / ".tools/runners"
_NPM_PACKAGES = {
    "biome": "@biomejs/biome",
    "eslint": "eslint",
    "knip": "knip",
    "oxlint": "oxlint",
    "prettier": "prettier",
    "tsc": "typescript",
    "tsc@5": "typescript-5",
    "typescript-language-server": "typescript-language-server",
    **{
        f"vscode-{kind}-language-server": "vscode-langservers-extracted"
        for kind in ("css", "html", "json")
    },
}
"""Each tool's folder in `node_modules`. An older version is installed under an alias."""

_RUSTUP_PROXIES = {"cargo", "cargo-clippy", "rustc", "rustfmt"}
# Under a scratch HOME, a proxy would find no toolchain and set out to download one.
_RUSTUP = {
    "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup")),
    "RUSTUP_AUTO_INSTALL": "0",
}


def find(name):
    """The program, from `.tools/` or else PATH. Without it the test is skipped, or in CI fails."""
    if program := _locate(name):
        return program
    reason = f"{name} is not installed; run .ci/install-tools"
    if os.environ.get("ORACLES_TEST_REQUIRE_TOOLS") == "1":
        pytest.fail(reason, pytrace=False)
    return pytest.skip(reason)


def provide(box, *names, package="."):
    """Installs npm tools in the `node_modules` of `package`, and puts others on the box's PATH."""
    for name in names:
        program = find(name)
        if name in _NPM_PACKAGES:
            _link_package(box, name, program, box.root / package / "node_modules")
            program = find("node")
        if name == "rust-analyzer":
            # Its folder holds a cargo too, which a test may want out of reach.
            box.env["RUST_SRC_PATH"] = str(_ANALYZER / "lib/rustlib/src/rust/library")
            program = box.program(box.folder / "analyzer" / name, f"exec '{program}' \"$@\"")
        if name in _RUSTUP_PROXIES:
            box.env.update(_RUSTUP)
        entries = [str(program.parent), *box.env["PATH"].split(os.pathsep)]
        box.env["PATH"] = os.pathsep.join(dict.fromkeys(entries))


def provide_linter(box, name, package="."):
    """Installs a row's tool in the project, alone or, for npm's, with the other Node linters."""
    program = find(name)
    box.put(".git/info/exclude", "node_modules\n.venv\n")
    if program.is_relative_to(_NODE_LINTERS):
        provide(box, "node")
        link, target = box.root / package / "node_modules", _NODE_LINTERS
    else:
        link, target = box.root / package / ".venv/bin" / name, program
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)


def provide_typed_eslint(box, parser_options="projectService: true"):
    """Makes the project one with prettier, and ESLint under typescript-eslint's typed rules."""
    provide(box, "node")
    box.put(".git/info/exclude", "node_modules\n")
    (box.root / "node_modules/.bin").mkdir(parents=True)
    modules = find("typescript-eslint").parent
    for name in ("eslint", "prettier", "typescript-eslint", ".bin/eslint", ".bin/prettier"):
        (box.root / "node_modules" / name).symlink_to((modules / name).resolve())
    box.put("package.json", '{"type": "module"}\n')
    box.put(".prettierrc", "{}\n")
    options = '{"strict": true, "target": "es2022", "module": "nodenext", "types": []}'
    box.put("tsconfig.json", f'{{"compilerOptions": {options}, "include": ["src"]}}\n')
    box.put(
        "eslint.config.js",
        'import ts from "typescript-eslint";\n'
        "export default [...ts.configs.recommendedTypeChecked, "
        f"{{ languageOptions: {{ parserOptions: {{ {parser_options} }} }} }}];\n",
    )


@cache
def _locate(name):
    if name == "typescript-eslint":
        return next(CHECKOUT.glob(f".tools/typed-eslint/node_modules/{name}"), None)
    if name == "python-runners":
        return next(_RUNNERS.glob("python"), None)
    if name in ("jest", "vitest"):
        return next(_RUNNERS.glob(f"node_modules/.bin/{name}"), None)
    for folder in _LINTER_FOLDERS if name != "tsc" and "python" not in name else ():
        if (folder / name).exists():
            return folder / name
    if name == "rust-analyzer":
        return next(_ANALYZER.glob(f"bin/{name}"), None)
    if name.startswith("tsc"):
        # Either version may have won the name in `.bin`.
        program = _NODE_MODULES / _NPM_PACKAGES[name] / "bin/tsc"
        return program if program.exists() else None
    folders = [*map(str, _FOLDERS + _LINTER_FOLDERS), *os.get_exec_path()]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found and name in _RUSTUP_PROXIES:
        # A proxy is there even when the component behind it is not.
        ended = subprocess.run([found, "--version"], env=os.environ | _RUSTUP, capture_output=True)
        if ended.returncode:
            return None
    return Path(found) if found else None


def _link_package(box, name, program, modules):
    box.put(".git/info/exclude", "node_modules\n")
    package = _NPM_PACKAGES[name]
    links = {
        modules / ".bin" / program.name: program.resolve(),
        modules / package.removesuffix("-5"): _NODE_MODULES / package,
    }
    for link, target in links.items():
        if target.exists() and not link.is_symlink():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(target)


def link_workspace(box, root=None, **folders):
    """Links a workspace's own packages into its `node_modules`, as `npm install` does."""
    scope = (root or box.root) / "node_modules/@acme"
    scope.mkdir(parents=True, exist_ok=True)
    for name, folder in folders.items():
        (scope / name).symlink_to(f"../../{folder}")


def nested_worktree(box):
    """A new worktree where Claude Code makes them, inside the main checkout."""
    box.commit({".claude/.gitignore": "worktrees\n"})
    box.git("worktree", "add", "--quiet", ".claude/worktrees/w")
    return box.root / ".claude/worktrees/w"


def endings(report):
    return [(item["status"], item["reason"]) for item in report["outcomes"]]


def skip_reason(report):
    """Why the one oracle of a report without findings was skipped."""
    assert (report["findings"], report["status"]) == ([], 0)
    (reason,) = [reason for status, reason in endings(report) if status == "skipped"]
    return reason


def contents(folder):
    """Every file below `folder`, the ignored ones too, to show that a run left no trace."""
    files = (Path(parent, name) for parent, _, names in os.walk(folder) for name in names)
    return {f: f.read_bytes() for f in files if ".git" not in f.parts and not f.is_symlink()}


def package(name):
    """The folder of an npm package that brings data rather than a program."""
    find("prettier")  # They are installed together.
    return _NODE_MODULES / name
