"""The way into the team's store. This module loads without the database's driver."""

from collections.abc import Mapping

from oracles.core.errors import OraclesError
from oracles.documents.collection import Library
from oracles.memory.sources import cache


def run(library: Library, env: Mapping[str, str]) -> str:
    """Sync with the configured database, and return a summary."""
    try:
        from oracles.memory.team import exchange
    except ImportError as error:
        raise OraclesError("`database` under [team] needs the extra oracles[team]") from error

    folder = cache.team_folder(library.root, library.settings, env)
    assert folder, "the caller checks that a database is configured"
    cache.create(folder)
    return exchange.run(library, env, folder.path)
