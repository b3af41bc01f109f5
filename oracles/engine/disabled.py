"""Reports an oracle that could run before some changes, and that they have put out of action."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from oracles.checks import dependencies
from oracles.checks.base import Formatter, Oracle, TextOracle, TreeOracle
from oracles.checks.context import RunContext
from oracles.checks.file_cache import FileCache
from oracles.checks.registry import ORACLES
from oracles.checks.tools import Plan
from oracles.core.change import Change, Source, paths_of, undone
from oracles.core.errors import CrashError, NotInstalledError, OraclesError
from oracles.core.finding import Finding, Status, Tempo, Verdict
from oracles.core.span import Span
from oracles.engine import exclusions, project_checks, trees
from oracles.engine.oracle_run import Failure, Run
from oracles.leaks.mask import mask

_REMEDIES = {
    "crash": "Look for what breaks it in this change, such as a config or an import that it loads.",
    "disabled": "Do that, or undo the change if it was a mistake, such as a made-up package.",
}


def check(changes: Sequence[Change], run: Run[Any]) -> list[Finding]:
    """Turn the failures of a finished run into findings, where the changes are the cause."""
    is_tree = isinstance(run.oracle, TreeOracle)
    if run.context.from_scratch or not (is_tree or run.failures):
        return []
    earlier = run.as_before(changes)
    findings = []
    for group in _alike(run.failures):
        paths = dict.fromkeys(path for failure in group for path in failure.paths)
        failure = replace(group[0], paths=tuple(paths))
        # Until the turn ends, a manifest that is ahead of its install is work in progress.
        is_due = run.tempo is Tempo.STOP or (is_tree and isinstance(failure.error, CrashError))
        if is_due and (finding := _blame(failure, changes, earlier)) and run.is_due(finding):
            run.note_blamed([failure.error for failure in group])
            findings.append(finding)
    if is_tree and run.oracle.sources and run.tempo is Tempo.STOP:
        findings += filter(run.is_due, _lost_configs(changes, run, earlier))
    return list(dict.fromkeys(findings))


def without_echoes(verdict: Verdict) -> Verdict:
    """Drop the finding of a tool that a stale lock file has disabled, if the lock has its own."""
    installs = [finding for finding in verdict.findings if finding.needs_install]
    causes = [finding for finding in installs if finding.blocks and finding.rule not in _REMEDIES]
    echoes = {
        finding
        for finding in installs
        if finding.rule in _REMEDIES
        and any(dependencies.share_packages(cause.path, finding.path) for cause in causes)
    }
    kept = tuple(finding for finding in verdict.findings if finding not in echoes)
    return replace(verdict, findings=kept)


def _alike(failures: Sequence[Failure]) -> list[list[Failure]]:
    """Group the failures that have one cause, so that a single trial settles them all."""
    groups: defaultdict[object, list[Failure]] = defaultdict(list)
    for failure in failures:
        groups[failure.plan or repr(failure.error)].append(failure)
    return list(groups.values())


def _blame(failure: Failure, changes: Sequence[Change], earlier: Run[Any]) -> Finding | None:
    oracle, error = earlier.oracle, failure.error
    plan = next(filter(None, map(earlier.plan, failure.paths)), None)
    configs = [config for known in (plan, failure.plan) if known for config in known.configs]
    suspects = _suspects(failure, configs, changes, earlier.context)
    if manifest := _uninstaller(failure, changes, earlier):
        suspects = [manifest]
    elif plan is None or not _worked(failure, plan, changes, earlier, bool(suspects)):
        return None
    path, line = _place(error, suspects or failure.paths, changes)
    if not suspects and len(failure.paths) > 1 and isinstance(error, CrashError):
        path = ""  # Any of them may be the cause.
    rule = "crash" if isinstance(error, CrashError) else "disabled"
    message = f"{oracle.name} worked before this change, but now {mask(str(error))}"
    finding = Finding(oracle.name, rule, path, Span.at(line), message, _REMEDIES[rule])
    return replace(finding, needs_install=isinstance(error, NotInstalledError))


def _suspects(
    failure: Failure, configs: list[Path], changes: Sequence[Change], context: RunContext
) -> list[str]:
    """List the changed configs and manifests that bear on the failure."""
    changed = paths_of(changes)
    folders = {folder for path in failure.paths for folder in context.parents(path)}
    names = {config.name for config in configs}
    suspects = [path for path in changed if context.root / path in configs]
    suspects += [path for path in failure.paths if os.path.basename(path) in names]
    manifests = (path for path in changed if dependencies.serves(path, failure.paths))
    suspects += [path for path in manifests if (context.root / path).parent in folders]
    return [path for path in suspects if path in changed]


def _uninstaller(failure: Failure, changes: Sequence[Change], earlier: Run[Any]) -> str | None:
    """Find the manifest that lost the tool, or a plugin that the tool asks for.

    A trial cannot show this, since the tree as it was before lacks that package too.
    """
    error, oracle = failure.error, earlier.oracle
    for upgrade in dependencies.upgrades(changes, earlier.context):
        if isinstance(error, NotInstalledError):
            lost = (oracle.package or oracle.name) in upgrade.removed
        else:
            quoted = re.findall(r"""["']([@\w/.-]+)["']""", str(error))
            lost = isinstance(error, CrashError) and any(map(upgrade.has_removed, quoted))
        if lost and any(map(upgrade.covers, failure.paths)):
            return upgrade.manifest
    return None


def _worked(
    failure: Failure, plan: Plan, changes: Sequence[Change], earlier: Run[Any], suspected: bool
) -> bool:
    """Try the oracle on the tree as it was before."""
    if plan.program and not os.path.exists(plan.program):
        # The changes deleted the script. An agent may have written its old text, so it is not run.
        return True
    paths = tuple(path for path in failure.paths if earlier.plan(path) == plan)
    with suppress(OraclesError):
        if isinstance(earlier.oracle, TreeOracle):
            with trees.slot(earlier):
                return project_checks.ran_before(earlier, plan, paths, changes)
        if suspected and plan.program and plan.configs:
            _try_on_file(paths[0], plan, changes, earlier)
            return True
    return False


def _try_on_file(path: str, plan: Plan, changes: Sequence[Change], earlier: Run[Any]) -> None:
    """Run a linter or a formatter on a file's new text, under the configs as they were."""
    texts = (change.after for change in changes if change.after and change.path == path)
    source = next(texts, Source(path, ""))
    with trees.before(earlier, (path,), changes) as (tree, _):
        folder, configs = tree.locate(plan.folder or tree.live), map(tree.locate, plan.configs)
        plan = replace(plan, folder=folder, configs=tuple(configs))

        def work(context: RunContext) -> None:
            context = replace(context, root=tree.root, files=FileCache(), overlay={})
            if isinstance(earlier.oracle, Formatter):
                earlier.oracle.format(source, plan, context)
            elif isinstance(earlier.oracle, TextOracle):
                list(earlier.oracle.inspect([source], plan, context))

        earlier.call(work, plan)


def _place(error: OraclesError, paths: Sequence[str], changes: Sequence[Change]) -> tuple[str, int]:
    """Return the line that declares the missing package, or else the start of the first path."""
    if isinstance(error, NotInstalledError) and error.package:
        for source in (change.after for change in changes if change.path in paths):
            for number, line in enumerate(source.lines if source else (), start=1):
                if source and f'"{error.package}"' in line:
                    return source.path, number
    return min(paths, key=dependencies.is_lock_file), 1


def _lost_configs(
    changes: Sequence[Change], run: Run[TreeOracle], earlier: Run[TreeOracle]
) -> Iterator[Finding]:
    """Report each config that is gone, or no longer names the tool, while its code is left."""
    oracle, context = run.oracle, run.context
    for path, old in undone(changes).items():
        if old is None or path.endswith(oracle.sources) or dependencies.is_lock_file(path):
            continue
        file = context.root / path
        if not _is_config(file, oracle, earlier.context) or _is_config(file, oracle, context):
            continue
        if unchecked := _left_unchecked(path, changes, run, earlier):
            reason = f"without its config in {path}, it no longer checks {unchecked}"
            run.note(Status.SKIPPED, reason)
            message = f"{oracle.name} worked before this change, but {reason}"
            remedy = "Restore the config. Only the user can decide to do without this check."
            yield Finding(oracle.name, "disabled", path, Span.at(1), message, remedy)


def _is_config(file: Path, oracle: Oracle, context: RunContext) -> bool:
    with suppress(OraclesError):
        plan = (oracle.sample.plan or oracle.plan)(str(file.relative_to(context.root)), context)
        return bool(plan and file in plan.configs and context.files.exists(file))
    return False


def _left_unchecked(
    config: str, changes: Sequence[Change], run: Run[TreeOracle], earlier: Run[TreeOracle]
) -> str | None:
    """Find a source beside or below `config` that the oracle checked, and nothing checks now."""
    oracle, context = run.oracle, run.context
    folder = (context.root / config).parent
    listed = context.git.list_files(*(f"*{end}" for end in oracle.sources)) if context.git else []
    left = [
        path
        for path in listed
        if (context.root / path).is_relative_to(folder) and os.path.isfile(context.root / path)
    ]
    peers = [
        peer for peer in ORACLES if isinstance(peer, TreeOracle) and peer.sources == oracle.sources
    ]
    for path in sorted(set(left) - exclusions.unlinted(left, changes, context)):
        if not earlier.plan(path) or _applies(oracle, path, context):
            continue
        now = {peer for peer in peers if _applies(peer, path, context)}
        then = {peer for peer in peers if _applies(peer, path, earlier.context)}
        # To move from one type checker to another is no loss.
        if oracle in then and now <= then:
            return path
    return None


def _applies(oracle: Oracle, path: str, context: RunContext) -> bool:
    """Check whether the file's project has configured the oracle, whether or not it can run."""
    try:
        return (oracle.sample.plan or oracle.plan)(path, context) is not None
    except OraclesError:
        return True
