"""Finds which JavaScript tools a file's package has configured, and where."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from oracles.checks import invocations, pins, pre_commit_config
from oracles.checks.invocations import Invocation, Options
from oracles.checks.tools import Origin, Plan, Tool
from oracles.checks.workspace import Workspace
from oracles.core import jsonc, languages
from oracles.core.errors import NotInstalledError, UnavailableError
from oracles.system import executables

CODE = (*languages.SCRIPTS, ".vue", ".svelte", ".astro")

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
_BIOME_LANGUAGES = {
    **dict.fromkeys(languages.SCRIPTS, "javascript"),
    ".json": "json",
    ".jsonc": "json",
    ".css": "css",
}
"""What biome formats in full, and the section of its config for each."""

_BIOME_IN_PART = (".md", ".vue")
"""Biome formats these only in part or only in some versions, so prettier comes first."""

_PRETTIER_ONLY = (".scss", ".less", ".mdx")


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
        args = invocations.unless_given(call.args(options), workspace.settings.of(name).args, *once)
        plan = replace(plan, args=plan.args + args, configs=configs)
    return replace(plan, program=found.program, env=env, mismatch=found.mismatch)


def tool(name: str, path: str, workspace: Workspace) -> Tool:
    command = pins.install_command("npm", path, workspace)
    hint = f"install the project's packages, as with `{command}`"
    if any(hook.repo != "local" for hook in pre_commit_config.running(path, workspace, name)):
        hint = pins.install_hint(name, "npm", path, workspace)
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
        if key and key in table(folder / "package.json", workspace):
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


def table(config: Path, workspace: Workspace) -> dict[str, Any]:
    """Parse a JSON config with comments. Return {} if it is broken: its tool will report that."""

    def parse() -> dict[str, Any]:
        try:
            parsed = json.loads(jsonc.as_json(workspace.files.text(config)))
        except (ValueError, RecursionError):
            return {}
        return parsed if isinstance(parsed, dict) else {}

    return workspace.files.memo(("jsonc", config), parse)


def strings(value: object) -> list[str]:
    """List every string in a JSON value of any shape, leaving out keys."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [string for item in value for string in strings(item)]
    return [value] if isinstance(value, str) else []


def choose_formatter(path: str, workspace: Workspace) -> Literal["biome", "prettier"] | None:
    """Pick the formatter with the nearer config. Biome wins a tie, unless its formatter is off."""
    suffix = PurePosixPath(path).suffix
    if suffix not in (*_BIOME_LANGUAGES, *_BIOME_IN_PART, *_PRETTIER_ONLY):
        return None
    prettier = prettier_configs(path, workspace)
    if call := prettier_call(path, workspace):
        prettier = prettier or [call.folder / call.source.name]
    elif invocations.in_hooks(path, workspace, "prettier", manual=True):
        prettier = []
    elif workspace.settings.of("prettier").opted_in:
        prettier = prettier or [workspace.root / "package.json"]
    biome = [] if suffix in _PRETTIER_ONLY else above(path, workspace, *BIOME)
    if not biome or not _is_enabled(_BIOME_LANGUAGES.get(suffix, ""), biome, workspace):
        return "prettier" if prettier else None
    if not _runs_biome_to_format(path, workspace, by_default=call is None):
        return "prettier" if prettier else None
    if prettier and (suffix in _BIOME_IN_PART or len(prettier[0].parts) > len(biome[0].parts)):
        return "prettier"
    return "biome"


def prettier_call(path: str, workspace: Workspace) -> Invocation | None:
    """Return the pre-commit entry, or else the script, that runs prettier on the file."""
    calls = invocations.in_hooks(path, workspace, "prettier", manual=True)
    if not (calls or workspace.settings.of("prettier").opted_in):
        scripts = invocations.in_scripts(path, workspace, "prettier")
        # Without a target, the files come from a wrapper such as lint-staged.
        calls = [call for call in scripts if call.targets()]
        calls = [call for call in calls if not invocations.may_run_elsewhere(call, workspace)]
    return next(iter(invocations.covering(calls, path, workspace)), None)


def _runs_biome_to_format(path: str, workspace: Workspace, *, by_default: bool) -> bool:
    """Judge by the biome commands that the project runs. Return `by_default` if it runs none."""
    if workspace.settings.of("biome-format").opted_in:
        return True
    hooks = invocations.in_hooks(path, workspace, "biome")
    calls = invocations.covering(hooks, path, workspace)
    calls = calls if hooks else invocations.in_scripts(path, workspace, "biome")
    if not (hooks or calls):
        return by_default
    return any(
        call.words[:1] in (("format",), ("check",), ("ci",))
        and "--formatter-enabled=false" not in call.words
        for call in calls
    )


def prettier_configs(path: str, workspace: Workspace) -> list[Path]:
    return above(path, workspace, *PRETTIER, key="prettier")


def _is_enabled(language: str, biome: list[Path], workspace: Workspace) -> bool:
    layers = list(_layers(biome, workspace))
    for section in [*(layer.get(language) for layer in layers), *layers]:
        match section:
            case {"formatter": {"enabled": bool(enabled)}}:
                return enabled
    return True


def _layers(biome: list[Path], workspace: Workspace) -> Iterator[dict[str, Any]]:
    """Yield the nearest config, then those that it extends, highest precedence first."""
    config, *outer = biome
    nearest = table(config, workspace)
    yield nearest
    match nearest.get("extends"):
        case "//" if outer:
            yield from _layers(outer[-1:], workspace)
        case list(names):
            yield from (table(config.parent / str(name), workspace) for name in names[::-1])
