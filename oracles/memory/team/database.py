"""Connect to the team's database, and create its schema."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from psycopg import sql
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import TupleRow

from oracles.core.errors import OraclesError

Connection = psycopg.Connection[TupleRow]

_VERSION = 1
_SCHEMA = """
CREATE TABLE oracles.version (number integer NOT NULL);
CREATE TABLE oracles.projects (
    name text PRIMARY KEY, commit text NOT NULL, pushed_at bigint NOT NULL,
    remote text, first_commit text
);
CREATE TABLE oracles.documents (
    project text REFERENCES oracles.projects ON DELETE CASCADE, path text, type text NOT NULL,
    sha256 text NOT NULL, text text NOT NULL, last_used date, PRIMARY KEY (project, path)
);
"""
_VECTORS = """
CREATE TABLE oracles.vectors (
    model text, hash text, position integer, embedding {}.vector NOT NULL,
    needed date NOT NULL DEFAULT current_date, PRIMARY KEY (model, hash, position)
)
"""

_DEFAULTS = {
    "application_name": "oracles",
    "connect_timeout": "10",
    "keepalives_idle": "20",
    "tcp_user_timeout": "60000",
}
"""The driver's own would wait for minutes, or for hours, on a server that has gone."""


@contextmanager
def connect(address: str) -> Iterator[Connection]:
    """Connect, and turn any error of the database into one that holds no password."""
    options: dict[str, Any] = _DEFAULTS | _parse(address) | {"client_encoding": "utf8"}
    try:
        # A pooler may not keep prepared statements.
        with psycopg.connect(autocommit=True, prepare_threshold=None, **options) as connection:
            _prepare(connection)
            yield connection
    except psycopg.Error as error:
        # The lines after the first may quote a row.
        cause = str(error).partition("\n")[0]
        raise OraclesError(f"the database failed: {cause}") from None


@contextmanager
def transaction(connection: Connection) -> Iterator[None]:
    """Run a transaction with time limits. A pooler would hand a session's on to other clients."""
    with connection.transaction():
        # Under a stricter default, we would not see what was written while we waited for a turn.
        connection.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
        connection.execute("SET LOCAL statement_timeout = '5min'")
        # A laptop that is closed during its turn must not hold up the team.
        connection.execute("SET LOCAL idle_in_transaction_session_timeout = '4min'")
        yield


@contextmanager
def taking_turns(connection: Connection, topic: str) -> Iterator[None]:
    """Run a transaction that no other client runs at the same time for this `topic`."""
    with transaction(connection):
        connection.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [f"oracles {topic}"])
        yield


def has_table(connection: Connection, name: str) -> bool:
    query = "SELECT FROM pg_tables WHERE schemaname = 'oracles' AND tablename = %s"
    return bool(connection.execute(query, [name]).rowcount)


def _parse(address: str) -> dict[str, Any]:
    # The driver's complaint would quote the address, or the piece of a password that it misread.
    with suppress(psycopg.Error):
        options = conninfo_to_dict(address)
        if not any("@" in str(options.get(key)) for key in ("host", "port", "dbname")):
            return options
    raise OraclesError(
        "`database` under [team] is no connection string such as postgresql://user@host/name; "
        "in a password, percent-encode any of @ / %"
    )


def _prepare(connection: Connection) -> None:
    """Create only what is missing, so that a role that may not create anything can sync."""
    with taking_turns(connection, "schema"):
        if not connection.execute("SELECT FROM pg_namespace WHERE nspname = 'oracles'").rowcount:
            connection.execute("CREATE SCHEMA oracles")
        if not has_table(connection, "version"):
            connection.execute(_SCHEMA)
            connection.execute("INSERT INTO oracles.version VALUES (%s)", [_VERSION])
        versions = [row[0] for row in connection.execute("SELECT number FROM oracles.version")]
        if versions != [_VERSION]:
            raise OraclesError(
                f"the database has version {max(versions, default='none')} of the schema "
                f"`oracles`, and this release knows version {_VERSION}; upgrade oracles"
            )
        if not has_table(connection, "vectors"):
            _add_vectors(connection)


def _add_vectors(connection: Connection) -> None:
    """Add their table, unless the server lacks pgvector or it takes a superuser to enable it."""
    schema_of_extension = """SELECT nspname FROM pg_extension
        JOIN pg_namespace ON pg_namespace.oid = extnamespace WHERE extname = 'vector'"""
    with suppress(psycopg.DatabaseError), connection.transaction():
        connection.execute("CREATE EXTENSION IF NOT EXISTS vector")
        ((schema,),) = connection.execute(schema_of_extension)
        connection.execute(sql.SQL(_VECTORS).format(sql.Identifier(schema)))
