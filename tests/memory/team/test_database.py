"""The database when it is new, down, dropped, crowded or from a later release."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from oracles.core.errors import OraclesError
from oracles.memory.team import database
from tests.sample_team import LESSON, lesson, sync
from tests.sample_vault import KEYWORDS_ONLY, paths
from tests.sandbox import github_token


def test_several_clients_may_sync_at_once_into_an_empty_database(team):
    boxes = [team.project(f"p{at}", {LESSON: lesson()}) for at in range(4)]
    boxes += [team.clone(boxes[0]) for _ in range(2)]
    with ThreadPoolExecutor(len(boxes)) as pool:
        list(pool.map(sync, boxes))
        summaries = list(pool.map(sync, boxes))
    assert all("3 from other projects" in summary for summary in summaries)
    assert team.query("SELECT number FROM oracles.version") == [(1,)]


def test_with_the_database_down_all_local_work_goes_on(team):
    sync(team.project("bakery", {LESSON: lesson()}))
    garage = team.project("garage")
    assert "1 from other projects" in garage.oracles("memory", "sync", check=True).stdout
    team.server.stop()
    try:
        failed = garage.oracles("memory", "sync")
        assert (failed.returncode, "team: the database failed" in failed.stderr) == (2, True)
        assert "the database failed" in garage.oracles("memory", "stats").stdout
        found = garage.oracles("memory", "search", "diskpart", "--format=json").stdout
        (hit,) = json.loads(found)["hits"]
        assert (hit["project"], bool(hit["last_reached"])) == ("bakery", True)
        garage.oracles("memory", "note", "decision", "We go on", check=True)
    finally:
        team.server.start()


def test_a_dropped_database_is_filled_again_from_git(team):
    bakery, garage = team.project("bakery", {LESSON: lesson()}), team.project("garage")
    sync(bakery), sync(garage)
    before = team.published()
    team.server.query("postgres", f"DROP DATABASE {team.database}")
    with pytest.raises(OraclesError, match="does not exist"):
        sync(garage)
    assert len(paths(garage, "diskpart")) == 1

    team.server.query("postgres", f"CREATE DATABASE {team.database} OWNER member")
    sync(garage), sync(bakery), sync(garage)
    assert team.published() == before
    assert len(paths(garage, "diskpart")) == 1


def test_time_limits_end_with_the_transaction_so_a_pooler_hands_none_on(team):
    changed = "SELECT name FROM pg_settings WHERE source = 'session' AND name LIKE '%timeout'"
    with database.connect(team.server.address(team.database, "member")) as connection:
        with database.taking_turns(connection, "documents"):
            assert ("statement_timeout",) in connection.execute(changed).fetchall()
        assert connection.execute(changed).fetchall() == []


def test_the_schema_of_a_later_release_is_left_alone(team):
    box = team.project("bakery")
    sync(box)
    team.query("UPDATE oracles.version SET number = 2")
    box.commit({LESSON: lesson()})
    with pytest.raises(OraclesError, match=r"version 2 .* upgrade oracles"):
        sync(box)
    assert team.published() == {}


def test_a_role_that_may_only_change_rows_can_sync(team):
    sync(team.project("bakery", {LESSON: lesson()}))
    team.query("CREATE ROLE guest LOGIN")
    guest = team.project("garage", {LESSON: lesson()}, role="guest")
    with pytest.raises(OraclesError, match="permission denied for schema oracles"):
        sync(guest)
    team.query("GRANT USAGE ON SCHEMA oracles TO guest")
    team.query("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA oracles TO guest")
    assert "1 from other projects" in sync(guest)


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:{0}@/name?host={1}",
        "postgresql://me:{0}%zz@/name?host={1}",
        "postgresql://me:a@{0}@/name?host={1}",
        "host={1} password=a {0}",
    ],
)
def test_no_error_shows_the_password(box, address):
    password = github_token()[4:14]
    box.personal(f'{KEYWORDS_ONLY}[team]\ndatabase = "{address.format(password, box.folder)}"\n')
    with pytest.raises(OraclesError, match="database") as caught:
        sync(box)
    assert password not in str(caught.value)


def test_without_the_driver_a_sync_names_the_extra_and_a_search_works(box):
    box.personal(f'{KEYWORDS_ONLY}[team]\ndatabase = "host={box.folder}"\n')
    box.commit({"a.md": "Zebras."})
    script = (
        "import sys; sys.modules.update(psycopg=None); from oracles.cli.app import main; main()"
    )
    command = (sys.executable, "-c", script, "memory")
    assert "oracles[team]" in box.run(*command, "sync").stderr
    assert box.run(*command, "search", "zebra").stdout.startswith("a.md")
