"""Recognises a file that a program maintains, and says how to update it."""

import os
import re
import shlex
import textwrap

from oracles.checks import foreign_files, generated_headers
from oracles.checks.workspace import Workspace
from oracles.core import globs
from oracles.core.change import Source
from oracles.leaks.mask import mask

LOCK_COMMANDS = {
    "uv.lock": "uv lock",
    "poetry.lock": "poetry lock",
    "pdm.lock": "pdm lock",
    "Pipfile.lock": "pipenv lock",
    "package-lock.json": "npm install",
    "npm-shrinkwrap.json": "npm install",
    "pnpm-lock.yaml": "pnpm install",
    "yarn.lock": "yarn install",
    "bun.lock": "bun install",
    "deno.lock": "deno install",
    "Cargo.lock": "cargo fetch",
    "go.sum": "go mod tidy",
    "go.work.sum": "go work sync",
    "Gemfile.lock": "bundle install",
    "composer.lock": "composer update",
    "mix.lock": "mix deps.get",
    "pubspec.lock": "dart pub get",
    "Podfile.lock": "pod install",
    "Package.resolved": "swift package resolve",
    "packages.lock.json": "dotnet restore",
    "gradle.lockfile": "gradle dependencies --write-locks",
    "flake.lock": "nix flake lock",
    "Chart.lock": "helm dependency update",
    ".terraform.lock.hcl": "terraform init",
}

_REGENERATE = "Change its source, and run its generator."
_MAX_QUOTE = 300


def how_to_update(source: Source, workspace: Workspace) -> str | None:
    """Return what to do in place of a hand edit, or `None` if the file is written by hand."""
    if command := LOCK_COMMANDS.get(os.path.basename(source.path)):
        return f"It is a lock file. Change its manifest, and run `{command}`."
    for settings in workspace.settings.oracles.values():
        if settings.command and globs.matches(source.path, settings.get("regenerates", ())):
            return f"Change its source, and run `{mask(shlex.join(settings.command))}`."
    if warning := generated_headers.warning_against_edits(source):
        quote = textwrap.shorten(mask(warning), _MAX_QUOTE, placeholder=" …")
        return f'{_REGENERATE} Its header says: "{quote}"'
    if foreign_files.has_generated_name(source.path) or _has_attribute(source.path, workspace):
        return _REGENERATE
    return None


def _has_attribute(path: str, workspace: Workspace) -> bool:
    """Check for `linguist-generated`, without the cost of asking git on every write."""
    for folder in workspace.parents(path):
        text = workspace.files.text(folder / ".gitattributes")
        if "linguist-generated" in text:
            patterns = re.findall(r"^[ \t]*([^#\s]\S*).*\slinguist-generated", text, re.MULTILINE)
            if globs.matches(os.path.relpath(workspace.root / path, folder), patterns):
                return True
    return False
