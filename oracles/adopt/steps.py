"""Describes what every reader gives: a shell script, and where and how the project runs it."""

import posixpath
import re
import shlex
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

FILES = "{files}"
"""Stands for the files that a git hook or `xargs` would pass."""

MAY_FAIL = "it is allowed to fail"
DEPLOYS = "it is part of a deploy or a release"
NEEDS_SECRET = "it is given a secret"
ELSEWHERE = "it is in another repository"
NOT_ON_CHANGES = "it does not run on a push or a pull request"

_UNKNOWN = re.compile("«(.*?)»")
_DEPLOY_JOB = re.compile(r"deploy|publish|(^|[^a-z])(release|smoke|live|prod)", re.IGNORECASE)
_HARMLESS_SECRETS = re.compile(
    r"(GITHUB|GH|CI_JOB|NPM|NODE_AUTH)_TOKEN|(CODECOV|COVERALLS|TURBO|NX|SONAR|CC_TEST)_\w+"
)
"""These are for CI's own uploads, downloads and caches, so no check depends on them."""


@dataclass(frozen=True)
class Step:
    origin: str
    """The file that starts it, relative to the root."""
    script: str = ""
    folder: str = ""
    env: Mapping[str, str] = field(default_factory=dict)
    refusal: str = ""
    """Why nothing in it may be adopted."""
    code_refusal: str = ""
    """Why its tests may not be adopted, though its linters may, as in a job with a secret."""
    services: tuple[str, ...] = ()
    """The servers that CI starts for it."""
    is_opaque: bool = False
    """It stands for steps that are kept in another repository."""
    requirements: tuple[str, ...] = ()
    """The packages that are installed just for it, as in `ruff==0.6.9` or `prettier@3.3.3`."""

    def running(self, script: str) -> "Step":
        return replace(self, script=script)

    def running_words(self, words: Iterable[str]) -> "Step":
        return self.running(shlex.join(words))

    def running_recipe_line(self, line: str) -> "Step":
        """Run a line of make or just, where a leading `-` ignores a failure."""
        script = line.lstrip("@+- \t")
        may_fail = "-" in line.removesuffix(script)
        return self.running(script).refused(MAY_FAIL if may_fail else "")

    def inside(self, folder: str) -> "Step":
        return replace(self, folder=self.path(folder))

    def with_env(self, env: Mapping[str, str]) -> "Step":
        return replace(self, env={**self.env, **env})

    def requiring(self, requirements: Iterable[str]) -> "Step":
        return replace(self, requirements=(*self.requirements, *requirements))

    def refused(self, reason: str) -> "Step":
        is_graver = reason == NEEDS_SECRET or not self.refusal
        return replace(self, refusal=reason) if is_graver else self

    def in_job(self, name: str, text: str = "") -> "Step":
        """Apply what the name and the whole text of a job say about its tests."""
        reason = DEPLOYS if _DEPLOY_JOB.search(name) else ""
        if re.search(r"docker[ -]compose [^\n'\"]*\bup\b", text):
            reason = reason or "it uses the servers of docker compose, which may hold your data"
        return replace(self, code_refusal=self.code_refusal or reason)

    def path(self, name: str) -> str:
        """Make `name` relative to the root, which is "". A leading "/" means the root."""
        joined = posixpath.normpath(posixpath.join(self.folder, name)).lstrip("/")
        return "" if joined == "." else joined


@dataclass(frozen=True)
class Command:
    """One program and its arguments, with the step as it stands at that point of the script."""

    words: tuple[str, ...]
    step: Step

    @property
    def text(self) -> str:
        return " ".join(word if " " not in word else shlex.quote(word) for word in self.words)


def unknown(name: str) -> str:
    """Return a placeholder for a value that only CI knows."""
    return "«" + re.sub(r"[^\w.-]+", "_", name).strip("_") + "»"


def is_unknown(word: str) -> bool:
    return bool(_UNKNOWN.fullmatch(word))


def unknowns(text: str) -> list[str]:
    return _UNKNOWN.findall(text)


def any_secret_matters(names: Iterable[str]) -> bool:
    return not all(map(_HARMLESS_SECRETS.fullmatch, names))
