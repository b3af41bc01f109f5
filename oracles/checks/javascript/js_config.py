"""Finds which JavaScript tools a file's package has configured, and where."""

import os
import re
from dataclasses import replace
from pathlib import Path

from oracles.checks import argv, package_managers, pre_commit_config
from oracles.checks.invocations import Invocation, Options
from oracles.checks.tools import Origin, Plan, Tool
from oracles.checks.workspace import Workspace
from oracles.core import languages
from oracles.core.errors import NotInstalledError, UnavailableError
from oracles.system import executables

CODE = languages.SCRIPTS + languages.COMPONENTS

_MODULES = ("js", "mjs", "cjs", "ts", "mts", "cts")

BIOME = ("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc")
OXLINT = (".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts", "oxlint.config.mts")
ESLINT = tuple(f"eslint.config.{suffix}" for suffix in _MODULES)
ESLINTRC = (".eslintrc", *(f".eslintrc.{end}" for end in ("js", "cjs", "yaml", "yml", "json")))
KNIP = (
    *("knip.json", "knip.jsonc", ".knip.json", ".knip.jsonc"),
    *("knip.ts", "knip.js", "knip.config.ts", "knip.config.js"),
)
PRETTIER = (
    ".prettierrc",
    *(f".prettierrc.{suffix}" for suffix in ("json", "yaml", "yml", "json5", "toml", *_MODULES)),
    *(f"prettier.config.{suffix}" for suffix in _MODULES),
)

_NAMED_FILE = re.compile(
    r"""["']([\w.@/-]+\.(?:jsonc?|grit)|\.\.?/[\w.@/-]+\.(?:[cm]?[jt]s|ya?ml))["']"""
)


def program(name: str, path: str, workspace: Workspace) -> Path:
    return tool(name, path, workspace).program


def for_project(
    plan: Plan,
    name: str,
    path: str,
    workspace: Workspace,
    call: Invocation | None,
    options: Options,
) -> Plan:
    """Complete a plan with the project's copy of the tool, and the options that it passes."""
    found, env = tool(name, path, workspace), plan.env
    if found.origin is Origin.HOOK:
        # The hook's plugins, and perhaps its node, are installed beside it.
        folder = found.program.parent
        search_path = os.pathsep.join([str(folder), workspace.env.get("PATH", "")])
        env += (("NODE_PATH", str(folder.parent / "lib/node_modules")), ("PATH", search_path))
    if call:
        configs = tuple(dict.fromkeys(plan.configs + call.inputs(options)))
        once = (*options.flags.split(), "--max-warnings", "--config")
        args = argv.unless_given(call.args(options), workspace.settings.of(name).args, *once)
        plan = replace(plan, args=plan.args + args, configs=configs)
    return replace(plan, program=found.program, env=env, mismatch=found.mismatch)


def tool(name: str, path: str, workspace: Workspace) -> Tool:
    command = package_managers.install_command("npm", path, workspace)
    hint = f"install the project's packages, as with `{command}`"
    if any(hook.repo != "local" for hook in pre_commit_config.running(path, workspace, name)):
        hint = package_managers.install_hint(name, "npm", path, workspace)
    try:
        return workspace.locate_tool(name, path, hint=hint)
    except UnavailableError as error:
        # A program that is installed but may not run is for the user to allow.
        is_missing = executables.in_project(name, workspace.parents(path)) is None
        has_packages = workspace.nearest(path, "package.json")
        if is_missing and has_packages and workspace.settings.may_run_project_code:
            raise NotInstalledError(str(error)) from error
        raise


def above(path: str, workspace: Workspace, *names: str, key: str = "") -> list[Path]:
    """List the files called `names` above `path`, nearest first, and package.json with `key`."""
    found: list[Path] = []
    for folder in workspace.parents(path):
        if key and key in workspace.files.json(folder / "package.json"):
            found.append(folder / "package.json")
        found += filter(workspace.files.exists, (folder / name for name in names))
    return found


def inputs(configs: list[Path], path: str, workspace: Workspace, *names: str) -> tuple[Path, ...]:
    """Return `configs`, the files that they extend or import, and any of `names` above `path`.

    Each package.json is included too, for the versions of its plugins and shared configs.
    """
    found = list(configs)
    for config in found:
        if config.name == "package.json":
            continue
        for name in _NAMED_FILE.findall(workspace.files.text(config)):
            file = Path(os.path.normpath(config.parent / name))
            if file not in found and workspace.files.exists(file):
                found.append(file)
    return tuple(dict.fromkeys(found + above(path, workspace, "package.json", *names)))
