"""Projects on separate machines, which share a real database."""

from contextlib import ExitStack

import pytest

from oracles.memory.vault import store
from tests import postgres
from tests.sample_vault import library
from tests.sandbox import sandbox


class Team:
    def __init__(self, server, stack):
        self.server, self._stack = server, stack
        self.database = server.new_database()

    def query(self, statement, *values):
        return self.server.query(self.database, statement, *values)

    def machine(self, model="off", role="member"):
        box = self._stack.enter_context(sandbox())
        address = self.server.address(self.database, role)
        box.personal(f'[memory]\nmodel = "{model}"\n[team]\ndatabase = "{address}"\n')
        return box

    def project(self, name, files=None, **options):
        box = self.machine(**options)
        store.initialise(library(box))
        box.commit({"oracles.toml": f'[memory]\nproject = "{name}"\n', **(files or {})})
        return box

    def clone(self, origin, *options):
        box = self.machine()
        box.root = box.folder / "clone"
        box.git("clone", "--quiet", *options, origin.root.as_uri(), box.root, cwd=box.folder)
        return box

    def published(self):
        return dict(self.query("SELECT project || ':' || path, text FROM oracles.documents"))


@pytest.fixture(scope="session")
def server():
    with postgres.server() as running:
        yield running


@pytest.fixture
def team(server):
    with ExitStack() as stack:
        yield Team(server, stack)
