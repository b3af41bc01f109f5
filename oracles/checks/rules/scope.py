"""Works out which files a rule applies to, as ast-grep does."""

import re
from collections.abc import Sequence

from oracles.checks.rules import prefilter
from oracles.checks.rules.discover import Catalogue, Rule
from oracles.checks.rules.rule_files import listed
from oracles.checks.workspace import Workspace


def by_glob(
    rule: Rule, key: str, paths: Sequence[str], workspace: Workspace
) -> dict[str, set[str]]:
    """Map each glob under `files` or `ignores` to the paths that it matches."""
    # Imported late, since an edit does not need it.
    from wcmatch import fnmatch

    prefix = _prefix(rule, workspace)
    within = [path.removeprefix(prefix) for path in paths if path.startswith(prefix)]
    found = {}
    for entry in listed(rule.fields.get(key)):
        options = entry if isinstance(entry, dict) else {"glob": entry}
        glob = str(options.get("glob"))
        flags = fnmatch.BRACE | fnmatch.DOTMATCH | fnmatch.FORCEUNIX
        flags |= fnmatch.IGNORECASE if options.get("caseInsensitive") == "true" else fnmatch.CASE
        # It matches from the root, and `*` matches slashes too.
        pattern = re.sub(r"(?<![^/{,])\*\*/", "{,*/}", glob)
        matches = fnmatch.filter(within, pattern, flags=flags, limit=0)
        found[glob] = {prefix + path for path in matches}
    return found


def covered(
    rule: Rule, catalogue: Catalogue, paths: Sequence[str], workspace: Workspace
) -> set[str]:
    """Return the paths in the rule's language that its `files` and `ignores` leave to it."""
    suffixes = ("",) if catalogue.languages else prefilter.suffixes(rule.fields) or ("",)
    prefix = _prefix(rule, workspace)
    paths = [path for path in paths if path.endswith(suffixes) and path.startswith(prefix)]
    included = by_glob(rule, "files", paths, workspace).values() or [set(paths)]
    ignored = by_glob(rule, "ignores", paths, workspace).values()
    return set[str]().union(*included).difference(*ignored)


def _prefix(rule: Rule, workspace: Workspace) -> str:
    return "" if rule.base == workspace.root else f"{rule.base.relative_to(workspace.root)}/"
