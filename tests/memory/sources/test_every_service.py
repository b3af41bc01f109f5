"""What holds for every service: the real Gitea, and a fake of each of the others."""

import time

import pytest

from tests.memory.sources.fakes.atlassian import (
    ConfluenceCloud,
    ConfluenceDataCenter,
    JiraCloud,
    JiraDataCenter,
)
from tests.memory.sources.fakes.forges import GitHub, GitLab
from tests.memory.sources.fakes.service import Answer
from tests.memory.sources.fakes.slack import Slack
from tests.sandbox import github_token

FAKES = [GitHub, GitLab, JiraCloud, JiraDataCenter, ConfluenceCloud, ConfluenceDataCenter, Slack]


@pytest.fixture(params=FAKES)
def fake(request, user, start):
    return user.connect(start(request.param))


@pytest.fixture(params=["gitea", *FAKES])
def service(request, user, start):
    if request.param == "gitea":
        return user.connect(request.getfixturevalue("gitea").repository())
    return user.connect(start(request.param))


def test_a_search_finds_a_comment_with_its_link_and_no_secret_is_kept(user, service):
    secrets = [github_token(), service.token.rpartition(":")[2]]
    number = service.add(f"Refunds fail {secrets[0]}", f"Été: try {secrets[1]}")
    service.comment(number, f"The bank closes its clearinghouse. {secrets[0]}")
    output = user.sync()

    assert "1 written, 0 removed, 1 in all" in output
    (hit,) = user.hits("clearinghouse")
    assert "Refunds fail" in hit["title"]
    assert f'link: "{hit["link"]}"' in user.text()
    assert hit["last_reached"] == user.statuses()[0]["last_success"] > "2"
    assert "Été" in user.text()
    for file in filter(lambda path: path.is_file(), user.box.folder.rglob("*")):
        assert not any(secret.encode() in file.read_bytes() for secret in secrets), file
    assert user.box.git("status", "--porcelain", "--ignored") == ""


def test_the_next_sync_has_every_edit_and_deletion(user, service):
    edited, deleted, discussed, _ = (service.add(f"Item {word}", f"{word} text") for word in "abcd")
    reworded, dropped = (service.comment(discussed, f"{word} remark") for word in "ef")
    user.sync()
    stamps = {file: file.stat().st_mtime_ns for file in user.files()}

    service.edit(edited, "g text")
    service.delete(deleted)
    service.edit_comment(discussed, reworded, "h remark")
    service.delete_comment(discussed, dropped)
    service.add("Item i", "i text")

    assert "3 written, 1 removed, 4 in all" in user.sync()
    text = user.text()
    assert [word for word in "abcdgi" if f"{word} text" in text] == list("cdgi")
    assert [word for word in "efh" if f"{word} remark" in text] == ["h"]
    assert sum(stamps.get(file) == file.stat().st_mtime_ns for file in user.files()) == 1


def test_a_dead_token_fails_and_deletes_nothing(user, service):
    service.add("First")
    service.add("Second")
    user.sync()
    before = user.text()

    output = user.failure(TICKETS_TOKEN=f"{service.token}-expired")

    assert "`token_env`" in output
    assert service.token.rpartition(":")[2] not in output
    assert user.text() == before


def test_an_empty_reply_fails_and_deletes_nothing(user, fake):
    for number in range(3):
        fake.add(f"Item {number}")
    user.sync()
    before = user.text()

    fake.is_empty = True
    assert "an empty reply" in user.failure()
    assert user.text() == before
    assert "3 removed, 0 in all" in user.sync("--full")


def test_a_sync_stopped_by_a_rate_limit_goes_on_where_it_was(user, fake):
    fake.page_size = 2
    for number in range(20):
        fake.add(f"Item {number}", at=int(time.time()) - (30 - number) * 15 * 86400)
    limit = Answer({}, 429, {"Retry-After": 3600})
    fake.fault = lambda _: limit if len(fake.calls) > 8 else None

    assert "rate limit" in user.failure()
    assert 0 < len(user.files()) < 20
    refused, fake.fault = fake.calls[-1], lambda _: None
    assert len(fake.calls) == 9

    assert "20 in all" in user.sync()
    resumed = [call for call in fake.calls[9:] if call.path == refused.path]
    assert resumed[0].query == refused.query


def test_a_sync_after_one_change_takes_a_few_requests(user, fake):
    numbers = [fake.add(f"Item {number}") for number in range(400)]
    user.sync()
    fake.edit(numbers[-1], "changed")
    fake.calls.clear()
    fake.answers.clear()

    assert "1 written" in user.sync()
    assert len(fake.calls) <= 8
    assert "Item 1'" not in str(fake.answers) or fake.service == "confluence"
