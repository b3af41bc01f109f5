import pytest

from tests.sandbox import places

POSTGRES = {"requirements.txt": "psycopg2-binary==2.9\n"}
SQLITE = {"Cargo.toml": '[dependencies]\nsqlx = { version = "1", features = ["sqlite"] }\n'}
BROKEN = "CREATE TABLE a (\n  b int,,\n  c int\n);\n"


@pytest.fixture
def check(box):
    box.personal("[oracle.cargo]\nenabled = false\n[oracle.rustfmt]\nenabled = false\n")

    def run(project, files):
        box.commit(project)
        for path, text in files.items():
            box.put(path, text)
        return [(path, line) for path, line, rule in places(box.check()) if rule == "invalid-sql"]

    return run


def test_what_postgresqls_clients_accept_passes(check):
    texts = [
        "\\set ON_ERROR_STOP on\nSELECT :'name' FROM :table \\gset\nSELECT 1;",
        "COPY a (b) FROM stdin;\nit's data\n\\.\nSELECT b[1:n] FROM a WHERE c ? 'k';",
        "-- name: one\nSELECT a FROM b WHERE c = :c\n-- name: two\nDELETE FROM b WHERE c = @c",
        "SELECT a FROM b WHERE c IN %s AND d ? 'k' AND e > now() - INTERVAL %s AND f %% 2 = 0",
        "CREATE TABLE ${schema}.a (b int);",
        "a.b = 1 AND c",
        "-- nothing yet\n",
    ]
    assert check(POSTGRES, {f"{number}.sql": text for number, text in enumerate(texts)}) == []


def test_sqlite_reads_past_triggers_commands_and_unknown_tables(check):
    valid = (
        ".mode csv\nPRAGMA hard_heap_limit = 1;\nEXPLAIN SELECT ';' FROM a WHERE b = ?1;\n"
        "CREATE TRIGGER t AFTER INSERT ON a BEGIN\n  DELETE FROM b;\nEND;\n"
    )
    files = {
        "a.sql": valid,
        "b.sql": valid + "ALTER TABLE c\nADD d int,\nADD e int;\n",
        "c.sql": BROKEN,
        "d.sql": "SELECT a FROM b WHERE c IN (sqlc.slice('c'));",
    }
    assert check(SQLITE, files) == [("b.sql", 8), ("c.sql", 2)]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("a.py", 'db.execute(\n    "SELECT a "\n    "FROM b WHERE WHERE c = %s",\n)\n'),
        ("a.py", 'db.fetchrow("""\n    -- é\n    select a,, b from c""")\n'),
        ("a.py", '\n\ndb.execute(text("INSRT INTO a VALUES (:a)"))\n'),
        ("a.ts", "db.query<Row>(`\n  UPDATE a\n  SET b = $1, WHERE c`);\n"),
        ("a.js", "\n\nprisma.$queryRaw`SELECT a FORM b`;\n"),
        ("a.go", "package a\n\nvar b = db.QueryRowContext(ctx, `DELETE a WHERE b = $1`, 1)\n"),
        ("a.rs", 'fn a() {\n    sqlx::query_as!(A,\n r#"SELECT a FROM b WHERE (c"#, 1);\n}\n'),
    ],
)
def test_a_broken_query_is_found_on_its_line(check, path, code):
    assert check(POSTGRES, {path: code}) == [(path, 3)]


def test_fragments_and_prose_pass(check):
    calls = [
        'db.execute("SELECT a FROM b WHERE c IN (" + marks + ")")',
        'db.execute(f"SELECT a FROM b {where} AND")',
        'db.execute("SELECT a FROM %s WHERE" % table)',
        'db.execute("SELECT a -- why\\n FROM b")',
        'jobs.run("delete from the list")',
        'print("SELECT A PLAN FROM THE LIST BELOW")',
    ]
    assert check(POSTGRES, {"a.py": "\n".join(calls)}) == []


def test_a_file_that_imports_sqlite_needs_no_manifest(check):
    code = 'import sqlite3\n\nsqlite3.connect("a").execute("SELECT a FROM WHERE b = ?")\n'
    assert check({}, {"a.py": code}) == [("a.py", 3)]


def test_with_several_databases_only_a_named_folder_is_checked(check):
    project = {"go.mod": "require (\n\tgithub.com/lib/pq v1\n\tgithub.com/a/mysql v1\n)\n"}
    files = dict.fromkeys(["a.sql", "mysql/a.sql", "postgres/a.sql"], BROKEN)
    assert check(project, files) == [("postgres/a.sql", 2)]


def test_a_files_name_does_not_rule_out_the_projects_database(check):
    assert check(POSTGRES, {"007_leave_sqlite.sql": "CREATE UNLOGGED TABLE a (b int);"}) == []


def test_migrations_beside_the_package_take_its_dialect(check):
    project = {"api/package.json": '{"dependencies": {"pg": "8"}}'}
    assert check(project, {"db/a.sql": BROKEN}) == [("db/a.sql", 2)]


def test_an_old_error_is_not_reported(check):
    assert check(POSTGRES | {"a.sql": BROKEN}, {"a.sql": "SELECT 1;\n" + BROKEN}) == []


def test_only_what_no_parser_takes_is_proof(box):
    box.commit(POSTGRES)
    box.put("a.sql", BROKEN)
    box.put("b.sql", "CREATE TABLE a (b integer PRIMARY KEY AUTOINCREMENT);")
    box.put("c.sql", "SELECT 'a private value\nthat never ends;")
    findings = box.check()["findings"]
    assert [finding["basis"] for finding in findings] == ["proof", "guess", "proof"]
    assert "private" not in findings[2]["message"]


def test_a_query_may_be_for_the_built_in_sqlite_that_another_file_opens(check):
    project = {**POSTGRES, "cache/open.py": "import sqlite3\n"}
    query = 'def keep(db):\n    db.execute("REPLACE INTO a VALUES (?{})")\n'.format
    assert check(project, {"a.py": query(""), "b.py": query(",")}) == [("b.py", 2)]
