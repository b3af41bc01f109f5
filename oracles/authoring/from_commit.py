"""What a bug fix shows of the rule that would have prevented it: examples, and a scope."""

import os
import re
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

_MOST_EXAMPLES = 10
_GLOB_SYNTAX = re.compile(r"[\\*?\[\]{}]")
_LANGUAGES_PAGE = "https://ast-grep.github.io/reference/languages.html"


@dataclass(frozen=True)
class Lesson:
    commit: Commit
    invalid: tuple[str, ...]
    valid: tuple[str, ...]
    globs: tuple[str, ...]
    left_out: int
    """How many more places the fix changed."""


def repository(context: RunContext) -> Git:
    if context.git is None:
        raise OraclesError(f"{context.root} is not in a git repository, so it has no commits")
    return context.git


def lesson(revision: str, language: str, context: RunContext) -> Lesson:
    git = repository(context)
    commit = log.find(git, revision)
    hint = "name the commit that fixed the bug, or leave out --from-fix"
    if commit.parent is None:
        raise OraclesError(f"{commit.short_id} is the first commit, with no code before it; {hint}")
    changes = _candidates(log.changes(git, commit)[0], language, context)
    found = [
        (change, excerpt)
        for change in changes
        if change.before
        for excerpt in _excerpts(change.before, change.after, language)
    ]
    if not found:
        raise OraclesError(f"{commit.short_id} changes no {language} code that was there; {hint}")

    # A fix often brings along a regression test and an import, and the bug was in neither.
    found = [(change, each) for change, each in found if not is_sample(change.path)] or found
    found = [(change, each) for change, each in found if each.is_function] or found
    kept = [excerpt for _, excerpt in found[:_MOST_EXAMPLES]]
    paths = (side.path for change, _ in found for side in (change.after, change.before) if side)
    return Lesson(
        replace(commit, subject=mask(commit.subject)),
        invalid=tuple(dict.fromkeys(each.before for each in kept)),
        valid=tuple(dict.fromkeys(each.after for each in kept if each.after)),
        globs=_globs(list(paths)),
        left_out=len(found) - len(kept),
    )


def in_language(sources: Sequence[Source], language: str, context: RunContext) -> set[str]:
    """The paths that ast-grep reads as `language`. It is an error if it knows no such language."""
    known = replace(discover.load(rule_folders.config_in(context.root), context), rules=())
    with temp_project.laid_out(known, context) as tree:
        for source in sources:
            temp_tree.write(tree / source.path, source.text)
        completed = context.run(
            Plan(temp_project.program("", context), folder=tree),
            *("run", temp_project.CONFIG_OPTION, f"--lang={language}", "--pattern=$ANY"),
            *("--files-with-matches", "--no-ignore=hidden", "--no-ignore=parent"),
        )
    if "is not supported" in completed.error_text:
        raise OraclesError(f'ast-grep knows no language "{language}"; see {_LANGUAGES_PAGE}')
    return set(os.fsdecode(completed.expect({0, 1}).stdout).split("\n"))


def _candidates(changes: Sequence[Change], language: str, context: RunContext) -> list[Change]:
    spoken = in_language([each.before for each in changes if each.before], language, context)
    changes = [each for each in changes if each.before and each.before.path in spoken]
    unlinted = exclusions.unlinted([change.path for change in changes], changes, context)
    return [change for change in changes if change.path not in unlinted]


def _excerpts(before: Source, after: Source | None, language: str) -> list[examples.Excerpt]:
    old, new = _code(before), _code(after) if after else None
    if new and new.text == old.text:
        return []
    # A value may be known as a secret only from a line that lies outside the excerpt.
    context = f"{old.text}\n{new.text if new else ''}"
    return [
        replace(each, before=mask(each.before, context), after=mask(each.after, context))
        for each in examples.excerpts(old, new, language)
    ]


def _code(source: Source) -> Source:
    is_notebook = source.suffix == notebook.SUFFIX
    return replace(source, text=notebook.Notebook(source).script) if is_notebook else source


def _globs(paths: Sequence[str]) -> tuple[str, ...]:
    """The folder of each file, where the same mistake is most likely to be made again."""
    places = {os.path.dirname(path) + "/" if "/" in path else path for path in paths}
    folders = [place for place in places if place.endswith("/")]
    outermost = (p for p in places if not any(p != f and p.startswith(f) for f in folders))
    return tuple(
        _GLOB_SYNTAX.sub(r"\\\g<0>", place) + "**" * place.endswith("/")
        for place in sorted(outermost)
    )
