"""Where each service differs from what a client would assume."""

import time

import pytest

from oracles.memory.sources import atlassian
from tests.memory.sources.fakes.atlassian import (
    SITE,
    ConfluenceCloud,
    ConfluenceDataCenter,
    JiraCloud,
    JiraDataCenter,
)
from tests.memory.sources.fakes.forges import GitLab
from tests.memory.sources.fakes.service import Answer
from tests.memory.sources.fakes.slack import Slack


def test_github_gives_closed_and_merged_items_their_state(user, github):
    github.close(github.add("Dropped", state_reason="not_planned"))
    pull = github.add("Use cents", pull_request={"merged_at": "2026-01-01T00:00:00Z"})
    github.close(pull)
    github.comment(pull, "Floats drift.", diff_hunk="@@")
    github.reviews[pull] = [
        {"state": "APPROVED", "body": "Integers it is.", "submitted_at": "2026-01-01T00:00:00Z"},
        {"state": "PENDING", "body": "Not sent yet."},
    ]
    user.sync()

    dropped, merged = (file.read_text() for file in user.files())
    assert 'state: "closed (not planned)"' in dropped
    assert 'state: "merged"' in merged
    assert "Floats drift." in merged
    assert "Integers it is." in merged
    assert "Not sent yet." not in merged
    assert github.calls[0].headers["x-github-api-version"] == "2022-11-28"


def test_github_comments_are_read_past_the_last_page_that_it_gives(user, github):
    github.page_size, github.deepest_page = 3, 2
    number = github.add("Long")
    for at in range(20):
        github.comment(number, f"Remark {at}.", at=1_700_000_000 + 60 * at)
    user.sync()

    assert [f"Remark {at}." in user.text() for at in range(20)] == [True] * 20
    assert 422 in [answer.status for answer in github.answers]


def test_a_github_issue_that_was_transferred_is_removed(user, github):
    moved, _ = github.add("Moved"), github.add("Stays")
    user.sync()
    github.delete(moved)
    github.transferred.add(moved)

    assert "1 removed, 1 in all" in user.sync()


def test_gitlab_numbers_issues_and_merge_requests_apart(user, start):
    gitlab = user.connect(start(GitLab))
    gitlab.add("The issue")
    gitlab.add("The change", iid=1, source_branch="cents", state="merged")
    user.sync()

    assert '"shop/team/api#1 The issue"' in user.text()
    assert '"shop/team/api!1 The change"' in user.text()


def test_what_gitlab_marks_as_private_is_left_out_even_later(user, start):
    gitlab = user.connect(start(GitLab))
    number, later = gitlab.add("Public"), gitlab.add("Hidden later")
    gitlab.add("Hidden issue", confidential=True)
    gitlab.comment(number, "Hidden note", internal=True)
    gitlab.comment(number, "Hidden label change", system=True)
    user.sync()
    gitlab.items[later].extra["confidential"] = True
    gitlab.edit(later, "")

    assert "1 removed, 1 in all" in user.sync()
    assert "Hidden" not in user.text()


def test_a_gitlab_note_that_does_not_move_its_items_date_is_found(user, start):
    gitlab = user.connect(start(GitLab))
    number = gitlab.add("Busy")
    note = gitlab.comment(number, "First")
    updated = gitlab.items[number].updated
    user.sync()
    gitlab.edit_comment(number, note, "Second")
    gitlab.items[number].updated = updated
    user.sync()

    assert "Second" in user.text()


def test_a_gitlab_project_that_moved_and_gives_no_total_is_read(user, start):
    gitlab = user.connect(start(GitLab), scope=["old/api"])
    gitlab.most_counted = 0
    gitlab.add("Found")
    user.sync()

    assert "0 removed, 1 in all" in user.sync()


@pytest.fixture(params=[JiraCloud, JiraDataCenter])
def jira(request, user, start):
    return user.connect(start(request.param))


def test_jira_comments_are_read_past_the_cut_but_not_restricted_ones(user, jira):
    jira.page_size = 2
    number = jira.add("Long")
    for at in range(5):
        jira.comment(number, f"Remark {at}.")
    jira.comment(number, "Hidden", visibility={"type": "role", "value": "Administrators"})
    user.sync()

    assert user.text().count("Remark") == 5
    assert "Hidden" not in user.text()
    assert f"{SITE if jira.api.endswith('3') else jira.url}/browse/SHOP-1" in user.text()


def test_a_jira_token_that_dies_during_a_sync_deletes_nothing(user, jira):
    jira.add("Kept")
    user.sync()
    jira.fault = lambda call: None if "search" in call.path else Answer({"baseUrl": SITE})
    jira.token += "-renewed"

    assert "refused the token (HTTP 200)" in user.failure()
    assert "Kept" in user.text()


def test_a_jira_issue_that_the_search_lists_late_is_not_lost(user, jira):
    now = int(time.time())
    old, late = jira.add("Old"), jira.add("Late", at=now - 300)
    jira.add("Newest", at=now)
    jira.unindexed = {late}
    user.sync()
    jira.unindexed = {old}

    assert "1 written, 0 removed, 3 in all" in user.sync()


def test_a_note_gets_the_state_of_a_jira_issue_that_moved(user, jira):
    number, _ = jira.add("Moves"), jira.add("Stays")
    user.box.put("SHOP-1.md", "## État Jira\n<!-- oracles: managed -->\n")
    user.sync()
    jira.moved[number] = "BANK-9"
    jira.close(number)

    assert "1 removed" in user.sync()
    assert user.box.read("SHOP-1.md").endswith("/browse/BANK-9): Closed (Fixed)\n")


def test_a_listing_starts_over_when_its_page_token_has_expired(user, start):
    jira = user.connect(start(JiraCloud))
    jira.page_size = 1
    jira.add("First")
    jira.add("Second")
    down = Answer({}, 503, {"Retry-After": 900})
    jira.fault = lambda call: down if "nextPageToken" in call.query else None
    user.failure()
    jira.fault, jira.token_series = lambda _: None, "b"

    assert "1 written, 0 removed, 2 in all" in user.sync()


def node(kind, *content, **attrs):
    inner = [{"type": "text", "text": part} if isinstance(part, str) else part for part in content]
    return {"type": kind, "attrs": attrs, "content": inner}


def test_adf_keeps_the_words_of_nodes_that_we_do_not_know():
    link = {"type": "text", "text": "spec", "marks": [node("link", href="https://example.com/s")]}
    document = node(
        "doc",
        node("heading", "Why", level=1),
        node("paragraph", "Ask ", node("mention", text="@Ana"), " for the ", link),
        node("decisionList", node("decisionItem", "Cents, from ", node("date", timestamp="0"))),
        node("layoutSection", node("futureNode", node("paragraph", "Inside"), title="Folded")),
        node("codeBlock", "# not a heading"),
    )

    assert atlassian.jira_text(document).split("\n\n") == [
        "## Why",
        "Ask @Ana for the [spec](https://example.com/s)",
        "Cents, from 1970-01-01",
        "Folded",
        "Inside",
        "```\n# not a heading\n```",
    ]


def test_wiki_markup_gets_markdown_headings():
    assert atlassian.jira_text("h2. Steps\n# Pay\n# Refund") == "### Steps\n1. Pay\n1. Refund"


def test_storage_format_keeps_entities_code_links_and_dates():
    text = atlassian.storage_text(
        '<h1>&Eacute;t&eacute;</h1><p>See <ac:link><ri:page ri:content-title="Refunds"/></ac:link>'
        'by<time datetime="2026-01-31"/></p><ac:structured-macro ac:name="code">'
        '<ac:parameter ac:name="language">sql</ac:parameter>'
        "<ac:plain-text-body><![CDATA[a <b> & c]]></ac:plain-text-body></ac:structured-macro>"
    )

    assert " ".join(text.split()) == "## Été See Refunds by 2026-01-31 sql ``` a <b> & c ```"


@pytest.mark.parametrize("kind", [ConfluenceCloud, ConfluenceDataCenter])
def test_a_confluence_page_that_was_archived_is_removed(user, start, kind):
    wiki = user.connect(start(kind))
    archived, _ = wiki.add("Archived"), wiki.add("Stays")
    user.sync()
    row = wiki.whole_page(wiki.items.pop(archived)) | {"status": "archived"}
    wiki.fault = lambda call: Answer(row) if call.path.endswith(f"/{archived}") else None

    assert "1 removed, 1 in all" in user.sync()
    assert f'link: "{wiki.site}/spaces/ENG/pages/2/Title"' in user.text()


@pytest.mark.parametrize(("kind", "noun"), [(ConfluenceCloud, "space"), (Slack, "channel")])
def test_an_unknown_scope_is_an_error(user, start, kind, noun):
    user.connect(start(kind), scope=["nowhere"])

    assert f"tickets nowhere: no {noun} has that" in user.failure()


def test_slack_markup_and_bots_become_plain_text(user, start):
    slack = user.connect(start(Slack), scope=["C02"])
    slack.add("<@U02> see <#C01|general> &amp; <https://example.com/a|the spec> &amp;lt;")
    section = {"type": "section", "text": {"type": "mrkdwn", "text": "Deploy failed"}}
    slack.add("", blocks=[section], attachments=[{"title": "Job 7", "color": "danger"}])
    slack.add("has joined", subtype="channel_join")
    slack.add("Also sent to the channel", subtype="thread_broadcast", thread_ts="1.000000")

    assert "2 in all" in user.sync()
    assert "@ana see #general & [the spec](https://example.com/a) &lt;" in user.text()
    assert "Deploy failed\n\nJob 7" in user.text()


def test_slack_ids_stand_in_for_names_that_the_token_may_not_read(user, start):
    slack = user.connect(start(Slack))
    slack.may_read_users = False
    slack.add("Ask <@U02>")
    user.sync()

    assert "Ask @U02" in user.text()


def test_a_reply_to_an_old_slack_thread_is_found_by_the_daily_listing(user, start):
    slack = user.connect(start(Slack))
    numbers = [slack.add(f"Thread {n}", at=int(time.time()) - n * 9000) for n in range(200)]
    user.sync()
    slack.comment(numbers[50], "Five days on")
    slack.comment(numbers[-1], "Three weeks on")

    assert "1 written" in user.sync()
    assert "Five days on" in user.text()
    user.let_a_day_pass()
    assert "1 written" in user.sync()
    assert "Three weeks on" in user.text()
