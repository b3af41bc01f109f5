"""Finds whether a project formats a file with biome, with prettier, or with neither."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from oracles.checks import invocations
from oracles.checks.invocations import Invocation
from oracles.checks.javascript import js_config
from oracles.checks.workspace import Workspace
from oracles.core import languages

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


def choose(path: str, workspace: Workspace) -> Literal["biome", "prettier"] | None:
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
    biome = [] if suffix in _PRETTIER_ONLY else js_config.above(path, workspace, *js_config.BIOME)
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
    return js_config.above(path, workspace, *js_config.PRETTIER, key="prettier")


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
    nearest = workspace.files.json(config)
    yield nearest
    match nearest.get("extends"):
        case "//" if outer:
            yield from _layers(outer[-1:], workspace)
        case list(names):
            yield from (workspace.files.json(config.parent / str(name)) for name in names[::-1])
