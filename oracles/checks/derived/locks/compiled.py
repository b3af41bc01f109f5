"""Compares Cargo.lock with Cargo.toml, and go.sum with go.mod."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from oracles.checks.derived.locks import semver
from oracles.checks.derived.locks.lock import Difference, Lock, compare
from oracles.core import toml
from oracles.core.tables import Table, table
from oracles.system import dirs

_CARGO_TABLES = re.compile(r"((dev|build)[-_])?dependencies")
_GO_COMMENT = re.compile(r"//.*")
_GO_DIRECTIVE = re.compile(r"^[ \t]*(require|replace)\b[ \t]*(?:\(([^)]*)\)|(.*))", re.MULTILINE)


def cargo(lock: Lock) -> Iterator[Difference]:
    packages = toml.loads(lock.text)["package"]
    own = {package["name"]: package for package in packages if "source" not in package}
    versions: defaultdict[str, list[str]] = defaultdict(list)
    for package in packages:
        versions[package["name"]].append(package["version"])
    workspace = table(lock.manifest(), "workspace")
    for member in lock.members(workspace.get("members", ()), workspace.get("exclude", ())):
        manifest = lock.manifest(member)
        if "package" not in manifest:
            continue
        name, version = manifest["package"]["name"], manifest["package"].get("version", "0.0.0")
        if isinstance(version, dict):
            version = workspace["package"]["version"]
        if name not in own:
            yield Difference(member, "name", f"{name} is missing")
            continue
        if version != own[name]["version"]:
            yield Difference(member, "version", f"the version of {name} has changed")
        yield from _crate(member, _wanted(manifest, workspace), own[name], versions)


def _wanted(manifest: Table, workspace: Table) -> Iterator[tuple[str, str]]:
    """Yield each dependency's real name and its range."""
    for section in (manifest, *table(manifest, "target").values()):
        for key in filter(_CARGO_TABLES.fullmatch, section):
            for name, entry in section[key].items():
                if table(entry).get("workspace"):
                    entry = workspace["dependencies"][name]
                details = {"version": entry} if isinstance(entry, str) else entry
                yield details.get("package", name), details.get("version", "*")


def _crate(
    member: str,
    wanted: Iterator[tuple[str, str]],
    package: Table,
    versions: Mapping[str, list[str]],
) -> Iterator[Difference]:
    locked: defaultdict[str, list[str]] = defaultdict(list)
    for name, *details in map(str.split, package.get("dependencies", ())):
        # It names a version only where there are several.
        locked[name] += details[:1] or versions[name]
    ranges = list(wanted)
    yield from compare(member, dict.fromkeys(dict(ranges)), dict.fromkeys(locked))
    for name, text in ranges:
        if name in locked and all(semver.rules_out(text, found, "^") for found in locked[name]):
            yield Difference(member, name, f"{name} is locked at a version outside {text}")


def go(lock: Lock) -> Iterator[Difference]:
    folders = dirs.upwards(lock.file.parent, lock.tree.root)
    ups = [os.path.relpath(folder, lock.file.parent) for folder in folders]
    # A vendor folder needs no sums, and in a workspace any module may hold them.
    if lock.read("vendor/modules.txt") or any(lock.read(up, "go.work") for up in ups):
        return
    rows: defaultdict[str, list[list[str]]] = defaultdict(list)
    for verb, block, line in _GO_DIRECTIVE.findall(_GO_COMMENT.sub("", lock.read("go.mod"))):
        rows[verb] += filter(None, map(str.split, (block + line).replace('"', "").splitlines()))
    replaced = {row[0] for row in rows["replace"]}
    summed = {tuple(line.split()[:2]) for line in lock.text.splitlines()}
    for module, version in rows["require"]:
        if module not in replaced and (module, f"{version}/go.mod") not in summed:
            yield Difference(".", module, f"{module} {version} is missing")
