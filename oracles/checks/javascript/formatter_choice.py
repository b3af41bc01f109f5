"""Which one of biome and prettier formats a file, where a project has both."""

from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, Literal

from oracles.checks.javascript import js_config
from oracles.checks.project import Project

_BIOME_LANGUAGES = {
    **dict.fromkeys(js_config.SCRIPTS, "javascript"),
    ".json": "json",
    ".jsonc": "json",
    ".css": "css",
}
"""What biome formats in full, and the section of its config for each."""

_BIOME_IN_PART = (".md", ".vue")
"""Biome takes these in some versions or only in part, so prettier comes first."""

_PRETTIER_ONLY = (".scss", ".less", ".mdx")


def chosen(path: str, project: Project) -> Literal["biome", "prettier"] | None:
    """The one with the nearer config. Side by side, biome wins unless its formatter is off."""
    suffix = PurePosixPath(path).suffix
    if suffix not in (*_BIOME_LANGUAGES, *_BIOME_IN_PART, *_PRETTIER_ONLY):
        return None
    prettier = prettier_configs(path, project)
    biome = [] if suffix in _PRETTIER_ONLY else js_config.above(path, project, *js_config.BIOME)
    if not biome or not _is_enabled(_BIOME_LANGUAGES.get(suffix, ""), biome, project):
        return "prettier" if prettier else None
    if prettier and (suffix in _BIOME_IN_PART or len(prettier[0].parts) > len(biome[0].parts)):
        return "prettier"
    return "biome"


def prettier_configs(path: str, project: Project) -> list[Path]:
    return js_config.above(path, project, *js_config.PRETTIER, key="prettier")


def _is_enabled(language: str, biome: list[Path], project: Project) -> bool:
    layers = list(_layers(biome, project))
    for section in [*(layer.get(language) for layer in layers), *layers]:
        match section:
            case {"formatter": {"enabled": bool(enabled)}}:
                return enabled
    return True


def _layers(biome: list[Path], project: Project) -> Iterator[dict[str, Any]]:
    """The nearest config, then what it extends, from the strongest to the weakest."""
    config, *outer = biome
    yield (own := js_config.table(config, project))
    match own.get("extends"):
        case "//" if outer:
            yield from _layers(outer[-1:], project)
        case list(names):
            yield from (js_config.table(config.parent / str(name), project) for name in names[::-1])
