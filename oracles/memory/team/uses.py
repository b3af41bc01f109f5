"""Exchange the days on which lessons were last used, so that anyone's use keeps one alive."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path, PurePosixPath

from oracles.core.change import replace_lone_surrogates
from oracles.memory.team import copies, database
from oracles.memory.team.bring_in import Key
from oracles.memory.team.database import Connection
from oracles.memory.vault import lessons
from oracles.memory.vault.store import Vault

_REPORT = """UPDATE oracles.documents SET last_used = %(day)s
    WHERE project = %(project)s AND path = %(path)s AND coalesce(last_used < %(day)s, true)"""
_LATEST = "SELECT path, last_used FROM oracles.documents WHERE project = %s AND last_used NOTNULL"


def exchange(
    connection: Connection, project: str, copied: Mapping[Key, Path], vault: Vault | None
) -> None:
    days = {key: copies.last_used(file) for key, file in copied.items()}
    if vault:
        for lesson in lessons.every(vault):
            days[project, replace_lone_surrogates(lesson.path)] = lessons.last_used(lesson, vault)
    # A day in the future would keep a lesson for ever.
    rows = [
        {"project": owner, "path": path, "day": min(day, date.today())}
        for (owner, path), day in days.items()
        if day
    ]
    with database.taking_turns(connection, "documents"):
        connection.cursor().executemany(_REPORT, rows)
        latest = connection.execute(_LATEST, [project]).fetchall()
    if vault:
        for path, day in latest:
            _keep_alive(PurePosixPath(path), day, vault)


def _keep_alive(path: PurePosixPath, day: date, vault: Vault) -> None:
    """Record the team's use, and bring the lesson back if it was archived for want of that."""
    lesson = vault.read(vault.library.root / path)
    is_missing = not lesson.text
    if is_missing:
        lesson = vault.read(vault.folder / "archive" / path.name)
    if lesson.front.text("owner") != "machine":
        return
    if day > (lessons.last_used(lesson, vault) or date.min):
        lessons.record_use(lesson, day, vault)
        if is_missing and lesson.status == "archived" and not vault.is_copy:
            vault.move(lesson.path, lessons.FOLDER, {"status": None})
