"""Compares the lock files of npm, pnpm, Yarn and Bun with package.json."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePosixPath

from oracles.checks.derived.locks import semver
from oracles.checks.derived.locks.lock import Difference, Lock, compare
from oracles.core import jsonc
from oracles.core.tables import Table, table

_TABLES = ("devDependencies", "dependencies", "optionalDependencies")
"""For a package that is in several, the last one counts."""

_PNPM_PACKAGES = re.compile(r"^packages:.*", re.MULTILINE | re.DOTALL)
_YARN_HEADING = re.compile(r"^([^#\s].*):$", re.MULTILINE)
_YARN_WORKSPACE = re.compile(r'^  resolution: ".*@workspace:(.*)"\n((?:  .*\n)*)', re.MULTILINE)


def _ranges(manifest: Table) -> dict[str, str]:
    return {name: str(text) for key in _TABLES for name, text in table(manifest, key).items()}


def _manifests(lock: Lock) -> dict[str, Table]:
    patterns = lock.manifest().get("workspaces", ())
    patterns = patterns.get("packages", ()) if isinstance(patterns, dict) else patterns
    return {member: lock.manifest(member) for member in lock.members(patterns)}


def _overridden(name: str, *overrides: Mapping[str, object]) -> bool:
    pattern = re.compile(rf"(^|[>/]){re.escape(name)}($|@)")
    return any(pattern.search(key) for keys in overrides for key in keys)


def _yaml(text: str) -> Table:
    from oracles.core import yaml_loader

    return table(yaml_loader.load(text))


def _by_versions(
    member: str, manifest: Table, recorded: Table, versions: Mapping[str, str], root: Table
) -> Iterator[Difference]:
    """Compare for a manager that accepts any range which the locked version is in."""
    declared = _ranges(manifest)
    for difference in compare(member, declared, _ranges(recorded)):
        name = difference.name
        is_tolerated = name not in declared
        if name in declared and name in versions:
            is_forced = _overridden(name, table(root, "overrides"), table(root, "resolutions"))
            is_tolerated = is_forced or not semver.rules_out(declared[name], versions[name])
        yield replace(difference, is_tolerated=is_tolerated)


def npm(lock: Lock) -> Iterator[Difference]:
    document, manifests = json.loads(lock.text), _manifests(lock)
    # The first format lists only what is installed.
    installed = {
        f"node_modules/{name}": row for name, row in table(document, "dependencies").items()
    }
    packages = document.get("packages") or installed
    for member, manifest in manifests.items():
        recorded = packages.get("" if member == "." else member)
        if recorded is None and member != ".":
            yield Difference(member, "name", f"{member} is missing")
            continue
        versions = {}
        for name in _ranges(manifest):
            folders = [PurePosixPath(member), *PurePosixPath(member).parents]
            paths = (str(folder / "node_modules" / name) for folder in folders)
            if path := next((path for path in paths if path in packages), None):
                versions[name] = packages[path].get("version", "")
        for difference in _by_versions(member, manifest, recorded or {}, versions, manifests["."]):
            if recorded is not None or not difference.is_tolerated:
                yield difference


def bun(lock: Lock) -> Iterator[Difference]:
    document, manifests = json.loads(jsonc.as_json(lock.text)), _manifests(lock)
    packages = table(document, "packages")
    wanted = {name for manifest in manifests.values() for name in _ranges(manifest)}
    wanted.update(str(manifest.get("name")) for manifest in manifests.values())
    details = [part for row in packages.values() for part in row if isinstance(part, dict)]
    for part in [*details, *manifests.values()]:
        wanted.update(_ranges(part), table(part, "peerDependencies"))
    for member, manifest in manifests.items():
        recorded = document["workspaces"].get("" if member == "." else member)
        if recorded is None:
            yield Difference(member, "name", f"{member} is missing")
            continue
        versions = {}
        for name in _ranges(manifest):
            if row := packages.get(f"{manifest.get('name')}/{name}") or packages.get(name):
                versions[name] = row[0].rpartition("@")[2]
        for difference in _by_versions(member, manifest, recorded, versions, manifests["."]):
            # Unlike npm, it refuses a package that nothing needs any more.
            is_unused = difference.name not in wanted
            yield replace(difference, is_tolerated=difference.is_tolerated and not is_unused)


def pnpm(lock: Lock) -> Iterator[Difference]:
    # The last document is the project's. Its long list of packages is slow to parse, and unneeded.
    document = _yaml(_PNPM_PACKAGES.sub("", lock.text.rpartition("\n---\n")[2]))
    if "pnpmfileChecksum" in document:
        return  # A script rewrites the manifests as they are read.
    settings = _yaml(lock.read("pnpm-workspace.yaml"))
    importers = document.get("importers") or {".": document}
    is_shared = "importers" in document and settings.get("sharedWorkspaceLockfile") != "false"
    installs_peers = table(document, "settings").get("autoInstallPeers") == "true"
    for member in lock.members(settings.get("packages", ()) if is_shared else ()):
        manifest, importer = lock.manifest(member), table(importers, member)
        peers = table(manifest, "peerDependencies")
        declared = {name: ("dependencies", text) for name, text in peers.items() if installs_peers}
        declared |= {
            name: (key, text) for key in _TABLES for name, text in table(manifest, key).items()
        }
        locked = {
            name: (key, table(row).get("specifier", table(importer, "specifiers").get(name)))
            for key in _TABLES
            for name, row in table(importer, key).items()
        }
        for difference in compare(member, declared, locked):
            name = difference.name
            is_rewritten = name in peers or _overridden(name, table(document, "overrides"))
            is_dropped = table(document, "overrides").get(name) == "-"
            if not (is_dropped or (is_rewritten and name in declared and name in locked)):
                yield difference
    catalogs = {"default": table(settings, "catalog")} | table(settings, "catalogs")
    for catalog, rows in table(document, "catalogs").items():
        for name, row in rows.items():
            if table(catalogs, catalog).get(name) != row["specifier"]:
                yield Difference(".", name, f"{name} has changed in the catalog")


def yarn(lock: Lock) -> Iterator[Difference]:
    return _yarn_berry(lock) if "\n__metadata:" in f"\n{lock.text}" else _yarn_classic(lock)


def _yarn_classic(lock: Lock) -> Iterator[Difference]:
    headings = _YARN_HEADING.findall(lock.text)
    patterns = {pattern.strip('"') for heading in headings for pattern in heading.split(", ")}
    manifests = _manifests(lock)
    own = {manifest.get("name") for manifest in manifests.values()}
    for member, manifest in manifests.items():
        for name, wanted in _ranges(manifest).items():
            is_local = name in own or wanted.startswith(("link:", "file:", ".", "/"))
            if not is_local and f"{name}@{wanted}" not in patterns:
                yield Difference(member, name, f"{name}@{wanted} is missing")


def _yarn_berry(lock: Lock) -> Iterator[Difference]:
    workspaces = dict(_YARN_WORKSPACE.findall(lock.text))
    for member, manifest in _manifests(lock).items():
        if member not in workspaces:
            yield Difference(member, "name", f"{member} is missing")
            continue
        locked = _ranges(_yaml(workspaces[member]))
        # A range that is in two tables may be recorded from either.
        declared = _ranges(manifest)
        for difference in compare(member, declared, locked):
            name = difference.name
            options = {table(manifest, key).get(name) for key in _TABLES} - {None}
            if (
                name not in locked
                or not {locked[name], locked[name].removeprefix("npm:")} & options
            ):
                yield difference
