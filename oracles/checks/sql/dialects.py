"""Works out which database some SQL is for, from the project's dependencies."""

import re
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from oracles.checks.context import RunContext
from oracles.checks.sql.parsers import POSTGRESQL, SQLITE
from oracles.checks.workspace import Workspace
from oracles.core.change import Source
from oracles.leaks.file_kinds import is_sample

_OTHER = "other"
_WORDS = {
    POSTGRESQL: """
        postgres postgresql psycopg psycopg2 asyncpg aiopg pg8000 pg pgx pq pglite npgsql pgsql
        neondatabase slonik
    """,
    SQLITE: "sqlite sqlite3 aiosqlite rusqlite libsqlite3 libsql apsw",
    _OTHER: """
        mysql mysql2 mysqlclient mysqldb pymysql aiomysql asyncmy mariadb planetscale mssql pymssql
        mssqldb sqlserver sqlclient tedious tiberius pyodbc odbc oracledb godror ojdbc8 ojdbc11
        duckdb clickhouse bigquery snowflake gosnowflake redshift databricks pyspark trino presto
        athena pyathena cassandra gocql scylla neo4j cockroachdb spanner influxdb cosmos surrealdb
        h2database hsqldb db2 teradatasql datafusion salesforce jsforce
    """,
}
"""The words that name a database in the name of a package, of a feature or of a folder."""
_DATABASES = {word: database for database, words in _WORDS.items() for word in words.split()}

_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|.*requirements.*\.(txt|in)|Pipfile|setup\.(py|cfg)|Cargo\.toml"
    r"|go\.mod|Gemfile|composer\.json|pom\.xml|build\.gradle(\.kts)?|.*\.csproj"
)
_NOT_A_DEPENDENCY = re.compile(
    r"""^.*// indirect$|(^|\s)#.*|^\s*"?(description|keywords)"?\s*[=:].*""", re.MULTILINE
)
_IMPORT = re.compile(
    r"""^[ \t]*(?:import|from|use)\b.*|\b(?:from |require\()["'].*|^\t(?:\w+ )?"[\w./-]+"$""",
    re.MULTILINE,
)
_BUILT_IN_SQLITE = "(import|from) sqlite3|(node|bun):sqlite"
_INSIDE_A_WORD = re.compile(r"postgres|sqlite|mysql", re.IGNORECASE)
_WORD = re.compile(r"[a-z0-9]+")


def of(source: Source, workspace: Workspace) -> list[str]:
    """List the dialects that the source's SQL may be in. Empty if we may lack its parser."""
    folders = workspace.parents(source.path)
    possible = _declared(folders, workspace)
    if source.suffix != ".sql":
        # Python, Node and Bun have SQLite built in, so no manifest shows it.
        possible |= _named("\n".join(_IMPORT.findall(source.text)))
    elif not possible:
        # Migrations often lie beside the package that runs them.
        beside = (folder / name for folder in folders for name in workspace.files.names(folder))
        possible = _declared(beside, workspace)
    # A project with several databases keeps the SQL of each under its name.
    folder, _, name = source.path.rpartition("/")
    if possible and (named := _named(folder) | _named(" ".join(_INSIDE_A_WORD.findall(folder)))):
        possible = named
    # A file's name may only say what the file is about, so it rules out no parser of ours.
    if possible and (named := _named(name)):
        possible = named | (possible - {_OTHER})
    return [] if _OTHER in possible else sorted(possible)


def may_use_built_in_sqlite(source: Source, context: RunContext) -> bool:
    """Check whether a file that imports no driver may be handed a connection to SQLite."""
    git = context.git
    if git is None or _named("\n".join(_IMPORT.findall(source.text))):
        return False
    among = [f"*{source.suffix}"]
    search = partial(git.files_with, [_BUILT_IN_SQLITE], "-E", "--untracked", among=among)
    found = context.files.memo(("sqlite", source.suffix), search)
    return not all(map(is_sample, found))


def _declared(folders: Iterable[Path], workspace: Workspace) -> set[str]:
    found: set[str] = set()
    for folder in folders:
        found |= workspace.files.memo(("databases", folder), partial(_in_folder, folder, workspace))
    return found


def _in_folder(folder: Path, workspace: Workspace) -> set[str]:
    names = list(filter(_MANIFEST.fullmatch, workspace.files.names(folder)))
    names += [f"requirements/{name}" for name in workspace.files.names(folder / "requirements")]
    texts = (workspace.files.text(folder / name) for name in names)
    return _named(_NOT_A_DEPENDENCY.sub("", "\n".join(texts)))


def _named(text: str) -> set[str]:
    return {_DATABASES[word] for word in _WORD.findall(text.lower()) if word in _DATABASES}
