"""Finds lowered coverage floors and deselected tests in the configs of test runners."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from oracles.checks.tamper import runner_options
from oracles.checks.tamper.configs import readers
from oracles.checks.tamper.configs.readers import from_json, from_toml, from_yaml
from oracles.config.compare import Loss, added, narrowed
from oracles.core.tables import Table, items, table, words

_NEVER = "(?!)"
_NO_SOURCES = re.compile(r"node_modules|\b(?:dist|build|venv|git|tox|next|coverage)\b|\.d\.ts")
_ARE_TESTS = re.compile(r"(?<![a-z])(?:tests?|spec|conftest|e2e)(?![a-z])")


@dataclass(frozen=True)
class Runner:
    """A tool's files, and patterns for the dotted keys of each kind of setting."""

    name: str
    files: Mapping[str, readers.Reader]
    floors: str = _NEVER
    tolerances: str = _NEVER
    """Numbers that are stricter when lower."""
    unmeasured: str = _NEVER
    """Lists of the files that a floor leaves out."""
    deselected: str = _NEVER
    selected: str = _NEVER
    enforcing: str = _NEVER
    """Switches that are stricter when on."""
    lenient: str = _NEVER
    """Switches that are stricter when off."""
    arguments: str = _NEVER

    def losses(self, old: Table, new: Table) -> Iterator[Loss]:
        old, new = dict(_flattened(old)), dict(_flattened(new))
        has_floor = any(re.fullmatch(self.floors, key) for key in old)
        for key in old | new:
            yield from self._losses_of(key, old, new, has_floor)

    def _losses_of(self, key: str, old: Table, new: Table, has_floor: bool) -> Iterator[Loss]:
        was, now = words(old, key), words(new, key)
        was_on, is_on = ("".join(value).lower() in ("true", "yes") for value in (was, now))
        word = key.rpartition(".")[2]
        if re.fullmatch(self.floors, key):
            yield from runner_options.floor(key, "".join(was), "".join(now) if key in new else None)
        elif re.fullmatch(self.tolerances, key) and old:
            before, after = (runner_options.number("".join(value)) or 0 for value in (was, now))
            if after > before:
                yield Loss(f"`{key}` was raised from {before:g} to {after:g}", word)
        elif re.fullmatch(self.unmeasured, key) and has_floor:
            code = (name for name in _sources(now) if not _ARE_TESTS.search(name))
            yield from added(key, _sources(was), code)
        elif re.fullmatch(self.deselected, key):
            yield from added(key, _sources(was), _sources(now))
        elif re.fullmatch(self.selected, key) and was:
            yield from narrowed(key, [glob for glob in was if not _is_kept(glob, now)] or now, now)
        elif re.fullmatch(self.enforcing, key) and was_on and not is_on:
            yield Loss(f"`{key}` was switched off", word)
        elif re.fullmatch(self.lenient, key) and old and is_on and not was_on:
            yield Loss(f"`{key}` was switched on", word)
        elif re.fullmatch(self.arguments, key):
            yield from runner_options.losses(_arguments(old.get(key)), _arguments(new.get(key)))


def _flattened(settings: Table, prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _sources(names: list[str]) -> list[str]:
    return [name for name in names if not _NO_SOURCES.search(name)]


def _is_kept(glob: str, globs: list[str]) -> bool:
    """Return whether a wider glob took its place, as `*.{ts,tsx}` does for `*.ts`."""
    parts = set(re.findall(r"\w+", glob))
    return "*" in glob and any(
        parts <= set(re.findall(r"\w+", other)) and other.count("/") <= glob.count("/")
        for other in globs
        if re.search("[{(]", other)
    )


def _arguments(value: object) -> list[str]:
    return runner_options.split(value) if isinstance(value, str) else list(map(str, items(value)))


def _ini(prefix: str) -> readers.Reader:
    """Make a reader for `[prefix]`, or for all the sections whose names start with it."""

    def read(text: str) -> Table | None:
        sections = readers.ini_sections(text) if f"[{prefix}" in text else {}
        found = {
            f"{name.removeprefix(prefix)}.{key}".lstrip("."): _ini_value(key, value)
            for name, section in sections.items()
            for key, value in section.items()
            if name.startswith(prefix)
        }
        return found or None

    return read


def _ini_value(key: str, value: str) -> object:
    return value if key == "addopts" else re.findall(r"[^,\s]+", value)


def _pytest_toml(text: str) -> Table | None:
    settings = readers.section(from_toml, "tool", "pytest")(text)
    return settings and (table(settings, "ini_options") or settings)


def _conftest(text: str) -> Table:
    lists = re.findall(r"(?m)^collect_ignore\w*(?: \+?= |\.\w+\()(\[[^\]]*|.*)", text)
    return {"collect_ignore": re.findall(r"""["']([^"']+)["']""", "".join(lists))}


def _script(text: str) -> Table:
    """Merge the outermost object literals of a JavaScript config."""
    settings: Table = {}
    for node in readers.script(text).find_all(kind="object"):
        if all(parent.kind() != "object" for parent in node.ancestors()):
            settings |= table(readers.literal(node))
    return settings


def _scripts(stem: str, read: readers.Reader) -> dict[str, readers.Reader]:
    return {f"{stem}.{suffix}": read for suffix in ("js", "ts", "mjs", "mts", "cjs", "cts")}


def _vitest(text: str) -> Table | None:
    return table(_script(text), "test") or None if "test" in text else None


_MEASURES = "(?:lines|branches|functions|statements)"
_NYC = {
    "floors": _MEASURES,
    "unmeasured": "exclude",
    "enforcing": "check-coverage|checkCoverage",
}

RUNNERS = (
    Runner(
        "pytest",
        {
            **dict.fromkeys(("pytest.toml", ".pytest.toml"), readers.section(from_toml, "pytest")),
            **dict.fromkeys(("pytest.ini", ".pytest.ini"), lambda text: _ini("pytest")(text) or {}),
            "pyproject.toml": _pytest_toml,
            "tox.ini": _ini("pytest"),
            "setup.cfg": _ini("tool:pytest"),
        },
        deselected="norecursedirs",
        selected="testpaths|python_files",
        arguments="addopts",
    ),
    Runner("pytest", {"conftest.py": _conftest}, deselected="collect_ignore"),
    Runner(
        "coverage",
        {
            ".coveragerc": _ini(""),
            **dict.fromkeys(("setup.cfg", "tox.ini"), _ini("coverage:")),
            **readers.in_pyproject("coverage"),
        },
        floors=r"report\.fail_under",
        unmeasured=r"(?:run|report)\.omit",
    ),
    Runner(
        "jest",
        {
            **_scripts("jest.config", _script),
            "jest.config.json": from_json,
            "package.json": readers.section(from_json, "jest"),
        },
        floors=rf"coverageThreshold\..*\.{_MEASURES}",
        unmeasured="coveragePathIgnorePatterns",
        deselected="(?:test|module)PathIgnorePatterns|testNamePattern",
        selected="testMatch|roots",
        lenient="passWithNoTests",
    ),
    Runner(
        "vitest",
        {**_scripts("vitest.config", _vitest), **_scripts("vite.config", _vitest)},
        floors=rf"coverage\.(?:.*\.)?{_MEASURES}",
        unmeasured=r"coverage\.exclude",
        deselected="exclude|testNamePattern",
        selected="include",
        lenient="passWithNoTests|dangerouslyIgnoreUnhandledErrors",
    ),
    Runner(
        "nyc",
        {
            **dict.fromkeys((".nycrc", ".nycrc.json"), from_json),
            **dict.fromkeys((".nycrc.yml", ".nycrc.yaml"), from_yaml),
            **_scripts("nyc.config", _script),
            "package.json": readers.section(from_json, "nyc"),
        },
        **_NYC,
    ),
    Runner(
        "c8",
        {
            **dict.fromkeys((".c8rc", ".c8rc.json"), from_json),
            "package.json": readers.section(from_json, "c8"),
        },
        **_NYC,
    ),
    Runner(
        "codecov",
        dict.fromkeys(("codecov.yml", ".codecov.yml", "codecov.yaml", ".codecov.yaml"), from_yaml),
        floors=r"coverage\.status\..*\.target",
        tolerances=r"coverage\.status\..*\.threshold",
        unmeasured=r"(?:coverage\.)?ignore",
        lenient=r"coverage\.status\..*\.informational",
    ),
)
