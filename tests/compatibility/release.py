"""Restores what a release left behind into a sandbox.

Each folder in releases/ has `written/`, which a user would have typed, and `recorded/`, which that
release made of it (see record.py). Neither changes once it is committed.

Files are kept in txtar archives: a comment, then each file under a line `-- path --`. That keeps
their planted mistakes and configs out of sight of the tools that check this repository.
"""

import hashlib
import json
import os
import re
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from tests.sandbox import BIN, github_token

RELEASES = Path(__file__).parent / "releases"
ALLOWED_TOKEN = github_token(1)


@dataclass(frozen=True)
class Release:
    folder: Path

    @property
    def surface(self):
        return json.loads((self.folder / "recorded/surface.json").read_text())

    def files(self, archive):
        text = (self.folder / f"{archive}.txtar").read_text(encoding="utf-8")
        _, *parts = re.split(r"^-- (.+) --\n", text, flags=re.MULTILINE)
        return dict(zip(parts[::2], parts[1::2], strict=True))

    def restore(self, box, *archives):
        for archive in archives:
            files = {name: _fill(text, box) for name, text in self.files(archive).items()}
            for name, text in files.items():
                _write(locate(name, box), _fill_hashes(text, files), box)

    def restore_project(self, box):
        """Restore the configs, the rules, the trust and the vault, in two commits."""
        self.restore(box, "written/project")
        box.commit()
        self.restore(box, "recorded/rules", "recorded/trust", "recorded/vault")
        box.commit()


def locate(name, box):
    return box.home / name[2:] if name.startswith("~/") else box.root / name


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def link_installation(box):
    """Make the folder that the recorded settings name, as an upgrade in place would leave it."""
    folder = box.home / "venv/bin"
    folder.mkdir(parents=True)
    for name in ("oracles", "oracles-hook"):
        (folder / name).symlink_to(BIN / name)


def _fill(text, box):
    values = {
        "ROOT": str(box.root),
        "ROOT_HEX": os.fsencode(box.root).hex(),
        "HOME": str(box.home),
        # Old rows are pruned and unused lessons archived, so these must not age.
        "NOW": str(time.time()),
        "TODAY": str(date.today()),
        # Scanners would report these if they were written out.
        "TOKEN": github_token(),
        "ALLOWED_TOKEN": ALLOWED_TOKEN,
        "EMAIL": "@".join(["marie.lefort", "gmail.com"]),
        "PHONE": " ".join(["+33", "6", "71", "94", "28", "53"]),
        "CONFLICT": "<" * 7,
        "DIVIDER": "=" * 7,
        "CONFLICT_END": ">" * 7,
    }
    if "@HEAD@" in text:
        values["HEAD"] = box.git("rev-parse", "HEAD")
    return re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], text)


def _fill_hashes(text, files):
    """Fill in the hash of each file that holds a path, and so differs in every sandbox."""
    return re.sub(r"@SHA256 (.+?)@", lambda match: sha256(files[match[1]]), text)


def _write(path, text, box):
    if path.suffix == ".sqlite":
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path)) as database:
            database.executescript(text)
    else:
        box.put(path, text).chmod(0o755 if text.startswith("#!") else 0o644)
