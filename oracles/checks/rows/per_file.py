"""Runs the linters and formatters whose rows have `scope = "file"`.

They get a scratch mirror of the project even for a text that is on disk, since a config can make
a linter fix files or write reports.
"""

from collections.abc import Iterator, Sequence

from oracles.checks import temp_files
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.rows import arguments, results
from oracles.checks.rows.row import FILES, Row
from oracles.checks.tools import Plan
from oracles.core.change import Source
from oracles.core.finding import Finding
from oracles.system.process import Completed


def inspect(
    row: Row, sources: Sequence[Source], plan: Plan, context: RunContext
) -> Iterator[Finding]:
    names_files = FILES in row.command and (not row.pattern or "(?P<path>" in row.pattern)
    for batch in [sources] if names_files else [[source] for source in sources]:
        paths = tuple(source.path for source in batch)
        with temp_files.copied(batch, plan, context) as shown:
            tree = Tree(shown.root, context.root, shown.root.parent, paths)
            command = arguments.complete(row, shown.plan, shown.names, tree.cache)
            completed = _run(row, command, batch[0], context)
            found = dict.fromkeys(results.read(row, completed, tree, command, context))
        yield from (finding for finding in found if finding.path in paths)


def format_text(row: Row, source: Source, plan: Plan, context: RunContext) -> str | None:
    """Have the tool rewrite a copy of the file or, without `{files}`, filter its text."""
    if FILES not in row.command:
        completed = _run(row, arguments.complete(row, plan, (), context.root), source, context)
        text = completed.output_text
    else:
        with temp_files.copied([source], plan, context) as shown:
            # taplo does not match a path with "./" against its excludes.
            names = [name if name.startswith("./-") else name[2:] for name in shown.names]
            command = arguments.complete(row, shown.plan, names, shown.root.parent)
            completed = _run(row, command, source, context)
            text = (shown.root / source.path).read_bytes().decode()
    if results.declined(row, completed):
        return None
    completed.expect(row.exit_codes or (0,))
    return text


def _run(row: Row, command: Plan, source: Source, context: RunContext) -> Completed:
    completed = context.run(command, stdin="" if FILES in row.command else source.text)
    return results.masked(row, completed, context)
