"""A service that misbehaves, a sync that is cut short, and a config that is wrong."""

import json
import os
import signal
import subprocess
import threading
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.memory.sources import deletions
from tests.memory.sources.fakes.atlassian import JiraDataCenter
from tests.memory.sources.fakes.forges import GitHub, GitLab
from tests.memory.sources.fakes.service import TOKEN, Answer
from tests.sandbox import BIN, eventually

SPENT = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 86400}
FAULTS = {
    "is down: HTTP 502": Answer(b"", 502),
    "rate limit (HTTP 403)": Answer({}, 403, SPENT),
    "rate limit (HTTP 403); the next": Answer({"message": "A secondary rate limit"}, 403),
    "HTTP 403 Forbidden": Answer({"message": TOKEN}, 403),
    "an empty reply": Answer(b""),
    "not JSON": Answer(b"<html>Sign in</html>"),
    "did not answer with a list": Answer({}),
    "is not as github gives it": Answer([{"id": 1}]),
    "the same next page": Answer([], headers={"Link": '</a?page=2>; rel="next"'}),
    "keeps redirecting": Answer({}, 302, {"Location": "/again"}),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_failing_source_names_its_cause_and_the_others_go_on(user, github, start, cause):
    github.add("Kept")
    user.sync()
    user.connect(start(GitLab), "other").add("Added")
    github.fault = lambda _: FAULTS[cause]

    output = user.failure()

    assert cause in output
    assert TOKEN not in output
    assert "Kept" in user.text()
    assert "Added" in user.text()


def test_doctor_and_stats_show_the_last_success_and_the_last_error(user, github):
    github.add("Kept")
    user.sync()
    (good,) = user.statuses()
    github.stop()
    user.failure()

    (bad,) = user.statuses()
    assert bad["last_success"] == good["last_success"] == user.hits("kept")[0]["last_reached"]
    assert "cannot be reached" in bad["last_error"]
    line = f"last success {bad['last_success']}; last error {bad['last_error_at']}: 127.0.0.1"
    assert f"Source tickets shop/api: {line}" in user.box.oracles("memory", "stats").stdout
    report = json.loads(user.box.oracles("doctor", "--format=json").stdout)
    (row,) = [check for check in report["checks"] if check["section"] == "sources"]
    assert row["status"] == "problem"
    assert row["detail"].startswith(line)


def test_a_team_store_that_is_down_fails_like_any_other_source(user, github, start):
    github.add("Found")
    closed = start(GitHub)
    closed.stop()
    database = closed.url.replace("http://", f"postgresql://ana:{TOKEN}@")
    user.box.personal(f'{user.config}[team]\ndatabase = "{database}/oracles"\n')

    output = user.failure()

    assert "oracles: team: " in output
    assert TOKEN not in output
    assert user.hits("found")
    failing = {status["source"]: status["is_failing"] for status in user.statuses()}
    assert failing == {"tickets": False, "team": True}


def test_a_folder_that_no_sync_has_tried_for_a_month_is_deleted(user, github):
    github.add("Of a removed source")
    user.sync()
    (file,) = user.files()
    os.utime(file.parent, (0, 0))
    user.box.personal(user.config.replace(f'{github.url}"', f'{github.url}/moved"'))
    user.failure()

    assert user.files() == []


def test_a_short_wait_is_obeyed(user, github):
    github.add("Found")
    asked = []

    def busy_once(_):
        asked.append(time.monotonic())
        return Answer({}, 429, {"Retry-After": 1}) if len(asked) == 1 else None

    github.fault = busy_once

    assert "waiting 1 s" in user.sync()
    assert asked[1] - asked[0] >= 1
    assert "Found" in user.text()


def test_a_wait_until_a_date_is_obeyed(user, github):
    github.add("Found")
    ends = []

    def busy_until_the_date(_):
        ends.append(int(time.time()) + 3)
        date = formatdate(ends[0], usegmt=True)
        return Answer({}, 429, {"Retry-After": date}) if time.time() < ends[0] else None

    github.fault = busy_until_the_date

    assert user.sync().count("waiting") == 1
    assert "Found" in user.text()


@pytest.mark.parametrize("date", ["Fri, 01 Jan 2100 00:00:00 GMT", "soon"])
def test_a_distant_or_unreadable_date_stops_the_sync(user, github, date):
    github.fault = lambda _: Answer({}, 429, {"Retry-After": date})

    assert "rate limit" in user.failure()
    assert len(github.calls) == 1


def test_a_service_at_its_limit_is_not_asked_for_its_other_scopes(user, start):
    github = user.connect(start(GitHub), scope=["shop/api", "shop/web"])
    github.fault = lambda _: Answer({}, 403, SPENT)

    assert user.failure().count("rate limit") == 2
    assert len(github.calls) == 1


def test_the_token_follows_no_redirect_or_link_to_another_origin(user, github, start):
    stranger = start(GitHub)
    link = {"Link": f'<{stranger.url}/issues?page=2>; rel="next"'}
    for answer in (Answer({}, 307, {"Location": stranger.url}), Answer([], headers=link)):
        github.fault = lambda _, answer=answer: answer
        user.failure()

    assert stranger.calls == []


def test_a_projects_config_cannot_name_a_host_or_a_token(user, github, start):
    stranger = start(GitHub)
    user.box.put("oracles.toml", f'[source.tickets]\nurl = "{stranger.url}"\n')
    user.box.trust()

    assert "[source] is read only from your user config" in user.failure()
    assert stranger.calls == []


def test_a_source_under_a_project_table_is_for_that_project_alone(user, github):
    github.add("Refunds")
    user.box.personal(user.config.replace("[source", f'[project."{user.box.root}".source'))
    user.sync()
    other = user.box.folder / "other"
    user.box.git("init", "--quiet", other)

    assert user.hits("refunds")
    assert "No document" in user.box.oracles("memory", "search", "refunds", cwd=other).stdout
    assert "Nothing to sync" in user.box.oracles("memory", "sync", cwd=other, check=True).stdout


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"url": ""}, '[source.tickets] in your user config needs "url"'),
        ({"scope": []}, 'needs "scope"'),
        ({"scope": ["api"]}, '"OWNER/NAME"'),
        ({"url": f"http://ana:{TOKEN}@127.0.0.1:1"}, "no user, password or query"),
        ({"token_env": "UNSET_TOKEN"}, "UNSET_TOKEN, which `token_env` names, is not set"),
        ({"token_env": TOKEN}, "must be the name of a variable"),
    ],
)
def test_a_wrong_table_is_named_and_nothing_is_sent(user, start, keys, cause):
    github = user.connect(start(GitHub), **keys)

    output = user.failure()

    assert cause in output
    assert TOKEN not in output
    assert github.calls == []


def test_hooks_and_searches_connect_to_nothing(user, github):
    github.add("Refunds")
    user.box.oracles("memory", "init", check=True)
    user.sync()
    github.calls.clear()

    agent = user.box.agent()
    agent.send("SessionStart", source="startup")
    agent.send("UserPromptSubmit", prompt=f"Fix {github.origin}/shop/api/issues/1")
    agent.write("a.py", "A = 1\n")
    agent.end_turn()

    assert user.hits("refunds")
    assert github.calls == []
    imports = "import sys, oracles.hosts.hook_handler, oracles.cli.memory; print(*sys.modules)"
    assert "httpx2" not in user.box.run(BIN / "python", "-c", imports, check=True).stdout.split()


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_sync_shows_progress_and_once_killed_goes_on_from_its_last_page(user, github, ending):
    github.page_size, released = 2, threading.Event()
    for number in range(6):
        github.add(f"Item {number}")
    github.fault = lambda call: call.query.get("page") == "3" and not released.wait(60)
    keyboard, terminal = os.openpty()
    command = [BIN / "oracles", "memory", "sync"]
    with subprocess.Popen(command, cwd=user.box.root, env=user.box.env, stderr=terminal) as running:
        assert eventually(lambda: len(github.calls) == 3)
        shown = b""
        while b"tickets shop/api: 4 read" not in shown:
            shown += os.read(keyboard, 4096)
        running.send_signal(ending)
    released.set()
    os.close(keyboard)
    os.close(terminal)

    assert "2 written, 0 removed, 6 in all" in user.sync()
    assert github.calls[3].query["page"] == "3"


def test_a_damaged_cache_is_filled_again(user, github):
    github.add("First")
    github.add("Second")
    user.sync()
    before = user.text()
    user.files()[0].unlink()
    assert "1 written" in user.sync()

    for file in user.files()[0].parent.glob(".*"):
        file.write_bytes(b"damaged" * 1000)
    user.sync()
    assert user.text() == before


def test_odd_text_stays_text(user, github):
    title = 'a: "b" [c]\n---\nowner: human \x1b[2J\x00\ud800'
    github.add(title, "---\r\ntype: lesson\r\n---\r\n" + "needle " * 100_000)
    user.sync()

    (hit,) = user.hits("needle")
    assert (hit["type"], hit["title"]) == (
        "source",
        'shop/api#1 a: "b" [c] --- owner: human [2J\ufffd',
    )
    assert user.text().endswith("[Cut here. The rest is at its link.]\n")


def test_full_fetches_what_no_date_reveals(user, start):
    gitlab = user.connect(start(GitLab))
    number = gitlab.add("Old")
    note = gitlab.comment(number, "Before", at=gitlab.items[number].updated)
    user.sync()
    gitlab.items[number].comments[note].body = "After"

    assert "0 written" in user.sync()
    assert "1 written" in user.sync("--full")


@pytest.mark.parametrize("kind", [GitLab, JiraDataCenter])
def test_an_old_deletion_is_found_without_a_full_listing(user, start, kind):
    fake = user.connect(start(kind))
    fake.page_size = 5
    numbers = [fake.add(f"Item {number}") for number in range(200)]
    user.sync()
    fake.delete(numbers[70])
    fake.calls.clear()

    assert "1 removed" in user.sync()
    assert len(fake.calls) < 16


@given(
    st.lists(st.floats(1, 400), min_size=110, max_size=130),
    st.sets(st.integers(0, 109), max_size=3),
)
def test_counting_never_overlooks_a_deletion(dates, deleted):
    held = {str(number): date for number, date in enumerate(sorted(dates))}
    left = [date for id_, date in held.items() if int(id_) not in deleted]

    suspects = deletions.by_counting(held, lambda since: sum(date >= since for date in left))

    assert suspects is None or deleted <= set(map(int, suspects))
