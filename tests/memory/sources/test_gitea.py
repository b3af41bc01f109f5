"""Against a real Gitea, with a token that may only read."""

import base64
from contextlib import closing

from oracles.memory.sources.client import Client
from oracles.memory.sources.scope_sync import SERVICES
from tests.sandbox import eventually


def test_a_merged_pull_request_has_its_reviews(user, gitea):
    repository = user.connect(gitea.repository(auto_init=True, default_branch="main"))
    content = base64.b64encode(b"cents = 1\n").decode()
    repository.send("POST", "contents/a.py", content=content, new_branch="cents")
    number = repository.send("POST", "pulls", title="Use cents", head="cents", base="main")[
        "number"
    ]
    user.sync()

    inline = [{"path": "a.py", "new_position": 1, "body": "Floats drift."}]
    review = {"event": "COMMENT", "body": "Integers it is.", "comments": inline}
    repository.send("POST", f"pulls/{number}/reviews", **review)
    repository.comment(number, "Shipping today.")
    user.sync()
    for words in ("Floats drift.", "Integers it is.", "Shipping today."):
        assert user.text().count(words) == 1

    path = f"/repos/{repository.scope}/pulls/{number}/merge"
    assert eventually(lambda: gitea.http.post(path, json={"Do": "merge"}).is_success)
    user.sync()
    assert 'state: "merged"' in user.text()


def test_pages_are_followed_where_the_server_links_to_another_name_of_its_own(user, gitea):
    repository = gitea.repository()
    user.connect(repository, url=repository.url.replace("127.0.0.1", "localhost"))
    numbers = [repository.add(f"Item {number}") for number in range(53)]
    assert "53 written" in user.sync()

    repository.delete(numbers[0])
    assert "0 written, 1 removed, 52 in all" in user.sync()


def test_comments_come_a_page_at_a_time(gitea):
    repository = gitea.repository()
    number = repository.add("Long")
    for at in range(51):
        repository.comment(number, f"Remark {at}")

    with closing(Client(gitea.url, gitea.token, on_wait=print)) as client:
        _, comments = SERVICES["gitea"].feeds(client, repository.scope)
        assert [len(page.records) for page in comments.pages(0, "")] == [50, 1, 0]


def test_a_repository_that_is_gone_fails_alone_and_keeps_its_items(user, gitea):
    gone, other = gitea.repository(), gitea.repository()
    user.connect(gone, scope=[gone.scope, other.scope])
    gone.add("Kept")
    user.sync()

    gitea.send("DELETE", f"/repos/{gone.scope}")
    other.add("Added")

    assert f"tickets {gone.scope}: HTTP 404" in user.failure()
    assert "Kept" in user.text()
    assert "Added" in user.text()


def test_deleting_the_last_issue_removes_it(user, gitea):
    repository = user.connect(gitea.repository())
    number = repository.add("Only")
    user.sync()
    repository.delete(number)

    assert "1 removed, 0 in all" in user.sync()
    assert user.files() == []


def test_a_note_follows_its_ticket(user, gitea):
    repository = user.connect(gitea.repository())
    number = repository.add("Refunds fail")
    key = f"{repository.scope}#{number}"
    path = user.box.oracles("memory", "new", "ticket", f"{key} Refunds", check=True).stdout.strip()
    user.sync()
    before = user.box.read(path)
    assert f"[{key}]({gitea.url}/{repository.scope}/issues/{number}): open\n" in before

    repository.close(number)

    assert f"{path}: {key} is now closed" in user.sync()
    assert user.box.read(path) == before.replace("): open", "): closed")
