"""Derive a rule's examples and scope from the commit that fixed a bug."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from oracles.authoring import examples, rule_folders
from oracles.checks.context import RunContext
from oracles.checks.rules import discover, temp_project
from oracles.checks.tools import Plan
from oracles.core import notebook
from oracles.core.change import Change, Source
from oracles.core.errors import OraclesError
from oracles.engine import exclusions
from oracles.git import log
from oracles.git.log import Commit
from oracles.git.repo import Git
from oracles.leaks.file_kinds import is_sample
from oracles.leaks.mask import mask
from oracles.system import temp_tree
from oracles.system.process import Completed

_MAX_EXAMPLES = 10
_GLOB_SYNTAX = re.compile(r"[\\*?\[\]{}]")
_LANGUAGES_PAGE = "https://ast-grep.github.io/reference/languages.html"
_PARSED_AS = re.compile(r"entity\|file\|(?:\./)?(.*): language=(\w+)")
_NOT_PROGRAMS = {"css", "html", "json", "markdown", "yaml"}


@dataclass(frozen=True)
class BugFix:
    commit: Commit
    language: str
    invalid: tuple[str, ...]
    valid: tuple[str, ...]
    globs: tuple[str, ...]
    left_out: int
    """How many more places the fix changed."""


def repository(context: RunContext) -> Git:
    if context.git is None:
        raise OraclesError(f"{context.root} is not in a git repository, so it has no commits")
    return context.git


def analyse(revision: str, language: str | None, context: RunContext) -> BugFix:
    """Describe a fix in `language`, or else in the language that most of it is in."""
    git = repository(context)
    commit = log.find(git, revision)
    hint = "name the commit that fixed the bug, or leave out --from-fix"
    if commit.parent is None:
        raise OraclesError(f"{commit.short_id} is the first commit, with no code before it; {hint}")
    changes = log.changes(git, commit)[0]
    language = language or _main_language(changes, context)
    if language is None:
        raise OraclesError(f"{commit.short_id} changes no code that ast-grep can read; {hint}")
    found = []
    for change in _candidates(changes, language, context):
        if change.before:
            excerpts = _excerpts(change.before, change.after, language)
            found += [(change, excerpt) for excerpt in excerpts]
    if not found:
        raise OraclesError(f"{commit.short_id} changes no {language} code that was there; {hint}")

    # A fix often brings along a regression test and an import, and the bug was in neither.
    found = [(change, code) for change, code in found if not is_sample(change.path)] or found
    found = [(change, code) for change, code in found if code.is_function] or found
    kept = [excerpt for _, excerpt in found[:_MAX_EXAMPLES]]
    paths = (side.path for change, _ in found for side in (change.after, change.before) if side)
    return BugFix(
        replace(commit, subject=mask(commit.subject)),
        language,
        invalid=tuple(dict.fromkeys(excerpt.before for excerpt in kept)),
        valid=tuple(dict.fromkeys(excerpt.after for excerpt in kept if excerpt.after)),
        globs=_globs(list(paths)),
        left_out=len(found) - len(kept),
    )


def in_language(sources: Sequence[Source], language: str, context: RunContext) -> set[str]:
    """Return the paths that ast-grep parses as `language`. Raise if the language is unknown."""
    completed = _match_all(sources, f"--lang={language}", context)
    if "is not supported" in completed.error_text:
        raise OraclesError(f'ast-grep knows no language "{language}"; see {_LANGUAGES_PAGE}')
    return set(os.fsdecode(completed.expect({0, 1}).stdout).split("\n"))


def _main_language(changes: Sequence[Change], context: RunContext) -> str | None:
    """Pick the language with the most changed lines. Tests and data only count if they are all."""
    unlinted = exclusions.unlinted([change.path for change in changes], changes, context)
    sizes: dict[Source, int] = {}
    for change in changes:
        if change.before and change.path not in unlinted:
            after = change.after.lines if change.after else []
            sizes[change.before] = len(set(change.before.lines) ^ set(after))
    completed = _match_all(list(sizes), "--inspect=entity", context).expect({0, 1})
    parsed_as = dict(_PARSED_AS.findall(completed.error_text))
    totals: Counter[tuple[bool, bool, str]] = Counter()
    for source, size in sizes.items():
        if size and (language := parsed_as.get(source.path, "").lower()):
            totals[language in _NOT_PROGRAMS, is_sample(source.path), language] += size
    if not totals:
        return None
    return min(totals, key=lambda key: (key[:2], -totals[key]))[2]


def _match_all(sources: Sequence[Source], option: str, context: RunContext) -> Completed:
    catalogue = replace(discover.load(rule_folders.config_in(context.root), context), rules=())
    with temp_project.laid_out(catalogue, context) as tree:
        for source in sources:
            temp_tree.write(tree / source.path, source.text)
        return context.run(
            Plan(temp_project.program("", context), folder=tree),
            *("run", temp_project.CONFIG_OPTION, option, "--pattern=$ANY"),
            *("--files-with-matches", "--no-ignore=hidden", "--no-ignore=parent"),
        )


def _candidates(changes: Sequence[Change], language: str, context: RunContext) -> list[Change]:
    paths = in_language([change.before for change in changes if change.before], language, context)
    changes = [change for change in changes if change.before and change.before.path in paths]
    unlinted = exclusions.unlinted([change.path for change in changes], changes, context)
    return [change for change in changes if change.path not in unlinted]


def _excerpts(before: Source, after: Source | None, language: str) -> list[examples.Excerpt]:
    old, new = _code(before), _code(after) if after else None
    if new and new.text == old.text:
        return []
    # Only a line outside the excerpt may reveal that a value is a secret.
    both = f"{old.text}\n{new.text if new else ''}"
    return [
        replace(excerpt, before=mask(excerpt.before, both), after=mask(excerpt.after, both))
        for excerpt in examples.excerpts(old, new, language)
    ]


def _code(source: Source) -> Source:
    is_notebook = source.suffix == notebook.SUFFIX
    return replace(source, text=notebook.Notebook(source).script) if is_notebook else source


def _globs(paths: Sequence[str]) -> tuple[str, ...]:
    """Return a glob for each file's folder, where the mistake is most likely to recur."""
    scopes = {os.path.dirname(path) + "/" if "/" in path else path for path in paths}
    folders = {scope for scope in scopes if scope.endswith("/")}
    globs = []
    for scope in sorted(scopes):
        if not scope.startswith(tuple(folders - {scope})):
            escaped = _GLOB_SYNTAX.sub(r"\\\g<0>", scope)
            globs.append(f"{escaped}**" if scope in folders else escaped)
    return tuple(globs)
