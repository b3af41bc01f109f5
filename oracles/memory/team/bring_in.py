"""Make the local copies equal to what the other projects have published."""

import errno
import hashlib
from pathlib import Path

from oracles.documents.document import is_markdown
from oracles.memory.sources import cache
from oracles.memory.team import copies
from oracles.memory.team.database import Connection

Key = tuple[str, str]
"""A document's project and path."""

_BAD_NAME = (errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.EEXIST)
_TEXTS = """SELECT project, path, text FROM oracles.documents
    JOIN unnest(%s::text[], %s::text[]) AS wanted (project, path) USING (project, path)"""


def run(connection: Connection, project: str, top: Path) -> tuple[dict[Key, Path], str]:
    """Return the copies and a summary.

    Hashes are compared rather than a cursor kept, so that neither a slow writer nor a database
    that was dropped and filled again can make us miss a change.
    """
    query = "SELECT project, path, type, sha256 FROM oracles.documents WHERE project != %s"
    rows = connection.execute(query, [project]).fetchall()
    present = {
        file: hashlib.sha256(file.read_bytes()).hexdigest()
        for file in top.rglob("*")
        if is_markdown(file.name) and file.is_file()
    }
    wanted: dict[Key, Path] = {}
    stale = []
    for owner, path, type_, sha256 in rows:
        if file := copies.file_of(top, type_, owner, path):
            wanted[owner, path] = file
            if present.get(file) != sha256:
                stale.append((owner, path))

    removed = present.keys() - wanted.values()
    for file in removed:
        copies.remove(file)
    written = 0
    columns = [[key[0] for key in stale], [key[1] for key in stale]]
    for owner, path, text in connection.execute(_TEXTS, columns):
        if _write(wanted[owner, path], text):
            written += 1
        else:
            del wanted[owner, path]

    summary = f"{len(wanted)} from other projects ({written} changed, {len(removed)} removed)"
    if refused := len(rows) - len(wanted):
        summary += f"; {refused} left out, as no file can have their path"
    return wanted, summary


def _write(file: Path, text: str) -> bool:
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        cache.write(file, text)
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise
        return False
    return True
