"""Sync with the team's store: publish, bring in, and exchange uses and vectors."""

from collections.abc import Mapping
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.documents.collection import Library
from oracles.git import log
from oracles.memory.index import embeddings, update
from oracles.memory.index.models import ModelError
from oracles.memory.team import bring_in, database, main_branch, publish, selection, uses
from oracles.memory.team.database import Connection
from oracles.memory.team.selection import Shared
from oracles.memory.vault import store


def run(library: Library, env: Mapping[str, str], top: Path) -> str:
    """Sync, with the copies in `top`, and return a summary."""
    refusal = None
    with database.connect(library.settings.team_database) as connection:
        try:
            shared, published = _publish(connection, library)
        except OraclesError as error:
            # The other projects' documents are still worth having.
            shared, published, refusal = [], "", error
        with database.transaction(connection):
            copied, brought_in = bring_in.run(connection, library.project, top)
        uses.exchange(connection, library.project, copied, store.find(library, env))
        if refusal:
            raise OraclesError(f"nothing was published: {refusal}")
        paths = [item.path for item in shared if item.is_as_on_disk]
        paths += map(library.name, copied.values())
        embedded = _share_vectors(connection, paths, library, env)
    return "; ".join(filter(None, (published, brought_in, embedded)))


def _publish(connection: Connection, library: Library) -> tuple[list[Shared], str]:
    git = library.git
    if git is None or not log.commit_ids(git, "--all", "--max-count=1"):
        return [], "nothing published, as nothing is committed"
    tip = main_branch.tip(git)
    shared, unread = selection.at_commit(tip.commit, git, library)
    with database.taking_turns(connection, "documents"):
        summary = publish.run(connection, library.project, tip, shared, git)
    if unread:
        summary += f"; {len(unread)} unreadable, such as {unread[0]}"
    if library.settings.memory.vault.is_absolute() and not library.vault.is_relative_to(git.root):
        summary += "; the vault is outside the repository, so it is not published"
    return shared, summary


def _share_vectors(
    connection: Connection, paths: list[str], library: Library, env: Mapping[str, str]
) -> str:
    model = update.using(library, env, lambda db: embeddings.state(db, library)).model
    if model is None:
        return ""
    if not database.has_table(connection, "vectors"):
        return "no vectors are shared until a superuser runs `CREATE EXTENSION vector`"
    # It needs the `semantic` extra, as a model does.
    from oracles.memory.team import shared_vectors

    try:
        return shared_vectors.exchange(connection, model, paths, library, env)
    except ModelError as error:
        return f"no vectors are shared, as the model {model} cannot be had ({error})"
