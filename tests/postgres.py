"""A real PostgreSQL with pgvector, on a socket in a folder of its own."""

import itertools
import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pytest

from tests import tools

_NOBODY = 65534


class Server:
    def __init__(self, programs, folder):
        self._programs, self._folder = programs, folder
        self._numbers = itertools.count()

    def control(self, program, *arguments):
        # It refuses to run as root.
        user = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []} if os.getuid() == 0 else {}
        command = [self._programs / program, "-D", self._folder / "data", *arguments]
        subprocess.run(command, cwd="/", env={}, check=True, capture_output=True, **user)

    def start(self):
        options = f"-c listen_addresses='' -k {self._folder} -c fsync=off"
        self.control("pg_ctl", "-w", "-l", self._folder / "log", "-o", options, "start")

    def stop(self):
        self.control("pg_ctl", "-w", "-m", "fast", "stop")

    def address(self, name, role="admin"):
        return f"postgresql://{role}@/{name}?host={self._folder}"

    def query(self, name, statement, *values):
        with psycopg.connect(self.address(name), autocommit=True) as connection:
            cursor = connection.execute(statement, values or None)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        """It belongs to `member`, who is no superuser and so cannot enable pgvector."""
        name = f"team{next(self._numbers)}"
        self.query("postgres", f"CREATE DATABASE {name} OWNER member")
        return name


@contextmanager
def server():
    programs = tools.find("initdb").resolve().parent
    # Not pytest's `tmp_path`, which another user cannot enter.
    with tempfile.TemporaryDirectory(prefix="o-pg-", dir="/tmp") as folder:
        if os.getuid() == 0:
            shutil.chown(folder, _NOBODY)
            if not all(parent.stat().st_mode & 0o001 for parent in programs.parents):
                pytest.skip(f"PostgreSQL does not run as root, and only root can reach {programs}")
        running = Server(programs, Path(folder))
        running.control("initdb", "-U", "admin", "-A", "trust", "-E", "UTF8", "--no-sync")
        running.start()
        try:
            running.query("postgres", "CREATE ROLE member LOGIN")
            yield running
        finally:
            running.stop()
