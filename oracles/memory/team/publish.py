"""Make the database hold this project's documents as its main branch has them."""

from dataclasses import astuple

from oracles.core.errors import OraclesError
from oracles.git.repo import Git
from oracles.memory.team import main_branch
from oracles.memory.team.database import Connection
from oracles.memory.team.main_branch import Tip
from oracles.memory.team.selection import Shared

_CLAIM = """
INSERT INTO oracles.projects AS old VALUES (%s, %s, %s, %s, %s) ON CONFLICT (name) DO UPDATE SET
    commit = excluded.commit, pushed_at = excluded.pushed_at,
    remote = coalesce(excluded.remote, old.remote),
    first_commit = coalesce(excluded.first_commit, old.first_commit)
"""
_WRITE = """
INSERT INTO oracles.documents VALUES (%s, %s, %s, %s, %s) ON CONFLICT (project, path) DO UPDATE SET
    type = excluded.type, sha256 = excluded.sha256, text = excluded.text
"""


def run(connection: Connection, project: str, tip: Tip, shared: list[Shared], git: Git) -> str:
    """Publish, and say what changed. The caller holds the turn to write documents."""
    query = "SELECT commit, pushed_at, remote, first_commit FROM oracles.projects WHERE name = %s"
    if row := connection.execute(query, [project]).fetchone():
        published = Tip(*row)
        if not main_branch.is_same_repository(git, tip, published):
            other = published.remote or "another repository"
            raise OraclesError(
                f'{other} already publishes as "{project}"; '
                "give this one a name of its own, as `project` under [memory] in oracles.toml"
            )
        if not main_branch.may_replace(git, tip, published):
            return f"nothing published, as this clone is behind commit {published.commit[:10]}"

    connection.execute(_CLAIM, [project, *astuple(tip)])
    # The project was renamed, and would otherwise find its own documents as another's.
    former = "DELETE FROM oracles.projects WHERE name != %s AND remote = %s AND pushed_at <= %s"
    connection.execute(former, [project, tip.remote, tip.pushed_at])
    gone = "DELETE FROM oracles.documents WHERE project = %s AND path != ALL(%s)"
    withdrawn = connection.execute(gone, [project, [item.path for item in shared]]).rowcount
    query = "SELECT path, sha256 FROM oracles.documents WHERE project = %s"
    known: dict[str, str] = dict(connection.execute(query, [project]).fetchall())
    changed = [item for item in shared if known.get(item.path) != item.sha256]
    rows = [(project, item.path, item.type, item.sha256, item.text) for item in changed]
    connection.cursor().executemany(_WRITE, rows)
    return f"{len(shared)} published as {project} ({len(changed)} changed, {withdrawn} withdrawn)"
