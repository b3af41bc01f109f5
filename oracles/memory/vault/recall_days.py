"""The days on which lessons were used, as empty files named `LESSON.DAY.RANDOM`.

A date inside the lesson would conflict between branches. These are only ever added or removed, and
no two branches add the same one.
"""

import os
from contextlib import suppress
from datetime import date
from pathlib import Path

FOLDER = ".recalled"


def read(vault: Path) -> dict[str, dict[str, date]]:
    """Map each lesson's stem to the names of its files, and their days."""
    found: dict[str, dict[str, date]] = {}
    with suppress(OSError):
        for name in os.listdir(vault / FOLDER):
            with suppress(ValueError):
                stem, day, _ = name.rsplit(".", 2)
                found.setdefault(stem, {})[name] = date.fromisoformat(day)
    return found


def file_name(stem: str, day: date) -> str:
    return f"{stem}.{day}.{os.urandom(3).hex()}"
