"""Finds the Go files that a build constraint leaves out, and a build that takes them in."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from pathlib import Path

from oracles.checks.base import Tree, Uncompiled
from oracles.checks.context import RunContext
from oracles.checks.tools import Plan
from oracles.core import languages

_SYSTEMS = {
    **dict.fromkeys(("linux", "windows", "darwin", "freebsd", "netbsd", "openbsd"), "amd64"),
    **dict.fromkeys(("dragonfly", "solaris", "illumos", "plan9"), "amd64"),
    **dict.fromkeys(("android", "ios"), "arm64"),
    **dict.fromkeys(("js", "wasip1"), "wasm"),
    "aix": "ppc64",
    "zos": "s390x",
}
"""Each value of GOOS, with a GOARCH that it supports."""
_ARCHITECTURES = (
    *("amd64", "arm64", "386", "arm", "loong64", "mips", "mipsle", "mips64", "mips64le"),
    *("ppc64", "ppc64le", "riscv64", "s390x", "wasm"),
)
_RESERVED = re.compile(r"unix|cgo|gc|gccgo|race|[am]san|ignore|\w+\..*")
"""Tags that Go sets by itself, or that nobody is meant to."""
_MAX_TRIALS = 8

_CONSTRAINT = re.compile(r"^//go:build (.*)", re.MULTILINE)
_WANTED_WORD = re.compile(r"(?<![!\w.])[\w.]+")
_DECLARATION = re.compile(r"^(func|type|var|const)\b", re.MULTILINE)
_SCRIPT = re.compile(r"^//go:build ignore$.*^package main\b", re.MULTILINE | re.DOTALL)
_TAGS = re.compile(r"(?:^| )--?tags[= ](\S+)")
_IGNORED = "{{range .IgnoredGoFiles}}{{$.Dir}}/{{.}}\n{{end}}"


@dataclass(frozen=True)
class _Build:
    """What a build adds to the project's own."""

    tags: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()

    def apply(self, plan: Plan, context: RunContext) -> Plan:
        """Return `plan` with one `-tags` option for both builds, since Go only heeds the last."""
        flags = context.env_for(plan).get("GOFLAGS", "")
        own = _TAGS.findall(" ".join([flags, *plan.args]))[-1:]
        tags = ",".join([*own, *self.tags])
        return replace(plan, args=(f"-tags={tags}",) if tags else (), env=(*plan.env, *self.env))


def left_out(
    modules: list[Path], tree: Tree, plan: Plan, listing: Plan, context: RunContext
) -> Iterator[Uncompiled]:
    """Yield the touched files of `modules` that `plan` leaves out. `listing` runs `go list`."""
    assert listing.folder
    folder = listing.folder

    def ignored(files: list[Path], build: _Build) -> list[Path]:
        extra = build.apply(plan, context)
        packages = dict.fromkeys(f"./{file.parent.relative_to(folder)}" for file in files)
        command = replace(listing, env=(*listing.env, *build.env))
        completed = context.run(command, *extra.args, "-e", "-find", "-f", _IGNORED, *packages)
        names = completed.expect().output_text.split("\n")
        return [file for file in files if str(file) in names]

    files = list(_candidates(modules, tree, context))
    by_build = defaultdict(list)
    for file in ignored(files, _Build()) if files else ():
        builds = islice(_builds(file, context.files.text(file)), _MAX_TRIALS)
        by_build[next((build for build in builds if not ignored([file], build)), None)].append(file)

    for build, group in by_build.items():
        retry = None
        if build:
            packages = sorted({f"./{file.parent.relative_to(folder)}" for file in group})
            retry = build.apply(plan, context)
            retry = replace(retry, args=(*plan.args, *retry.args, *packages))
        for file in group:
            cause = _cause(file, context.files.text(file))
            yield Uncompiled(str(file.relative_to(tree.root)), cause, retry=retry)


def _candidates(modules: list[Path], tree: Tree, context: RunContext) -> Iterator[Path]:
    """Yield the touched files that hold code which some build is meant to compile."""
    earlier = {change.path: change.before.text for change in tree.changes if change.before}
    for path in tree.touched:
        is_hidden = any(part.startswith(("_", ".")) for part in path.split("/"))
        if is_hidden or not path.endswith(languages.GO):
            continue
        manifest = context.nearest(path, "go.mod")
        if not manifest or tree.locate(manifest.parent) not in modules:
            continue
        text = context.files.text(tree.root / path)
        is_script = _SCRIPT.search(text) and _SCRIPT.search(earlier.get(path, text))
        # A `tools.go` only imports, to pin the versions of programs.
        if _DECLARATION.search(text) and not is_script:
            yield tree.root / path


def _builds(file: Path, text: str) -> Iterator[_Build]:
    """Yield builds that may take the file in, going by the words of its constraint and name."""
    words = _WANTED_WORD.findall(" ".join(_CONSTRAINT.findall(text)[:1]))
    known = (*_SYSTEMS, *_ARCHITECTURES)
    tags = tuple(word for word in words if word not in known and not _RESERVED.fullmatch(word))
    words += file.stem.split("_")[1:]
    systems = [word for word in words if word in _SYSTEMS] or ["linux", "windows", "darwin"]
    if tags:
        yield _Build(tags)
    if "!cgo" in text:
        yield _Build(tags, (("CGO_ENABLED", "0"),))
    architectures = [word for word in words if word in _ARCHITECTURES] or ["", "arm64", "386"]
    for architecture, system in product(architectures, systems):
        yield _Build(tags, (("GOOS", system), ("GOARCH", architecture or _SYSTEMS[system])))


def _cause(file: Path, text: str) -> str:
    if constraint := _CONSTRAINT.search(text):
        return f"it needs `//go:build {constraint[1]}`"
    return "it needs cgo" if 'import "C"' in text else "its name ties it to another platform"
