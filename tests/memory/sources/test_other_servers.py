"""A server that lacks an endpoint, or is of another edition than its token suggests."""

import pytest

from tests.memory.sources.fakes.atlassian import (
    ConfluenceCloud,
    ConfluenceDataCenter,
    JiraCloud,
    JiraDataCenter,
)
from tests.memory.sources.fakes.forges import GitHub, GitLab
from tests.memory.sources.fakes.service import NOT_FOUND, TOKEN, Answer
from tests.memory.sources.fakes.slack import Slack


@pytest.mark.parametrize(
    ("kind", "lacking"),
    [
        (GitHub, ("/issues/comments", "/pulls/comments")),
        (GitLab, "/merge_requests"),
        (JiraCloud, ("/myself", "/serverInfo")),
        (ConfluenceCloud, ("/content/search", "/user/current")),
        (ConfluenceDataCenter, "/content/search"),
        (Slack, ("/auth.test", "/users.info")),
    ],
)
def test_items_and_comments_are_read_without_an_endpoint(user, start, kind, lacking):
    fake = user.connect(start(kind))
    fake.fault = lambda call: NOT_FOUND if call.path.endswith(lacking) else None
    fake.comment(fake.add("Refunds"), "Floats drift.")

    assert "1 in all" in user.sync()
    assert user.text().count("Floats drift.") == 1


def test_a_refused_list_is_named_and_is_a_failure_once_it_has_been_read(user, start):
    gitlab = user.connect(start(GitLab))
    gitlab.add("Change", source_branch="cents")

    def turned_off(call):
        return Answer({}, 403) if "merge_requests" in call.path else None

    gitlab.fault = turned_off
    assert "no list of merge requests (HTTP 403)" in user.sync()
    gitlab.fault = lambda _: None
    user.sync()
    gitlab.fault = turned_off
    assert "HTTP 403" in user.failure()
    assert "Change" in user.text()


@pytest.mark.parametrize(
    ("kind", "token"),
    [
        (JiraCloud, TOKEN),
        (JiraDataCenter, f"ana:{TOKEN}"),
        (ConfluenceCloud, TOKEN),
        (ConfluenceDataCenter, f"ana:{TOKEN}"),
    ],
)
def test_the_edition_is_found_whatever_the_form_of_the_token(user, start, kind, token):
    fake = start(kind)
    fake.token = token
    user.connect(fake)
    deleted, _ = fake.add("Deleted"), fake.add("Stays")
    user.sync()
    fake.delete(deleted)

    assert "1 removed, 1 in all" in user.sync()


def test_jira_comments_that_a_search_leaves_out_are_asked_for(user, start):
    jira = user.connect(start(JiraCloud))
    jira.comment(jira.add("Refunds", comment=None), "Floats drift.")
    user.sync()

    assert "Floats drift." in user.text()


def test_short_github_pages_do_not_make_their_other_items_look_deleted(user, github):
    github.page_size = 2
    for number in range(7):
        github.add(f"Item {number}")
    user.sync()
    github.fault = lambda call: NOT_FOUND if call.path[-1].isdigit() else None

    assert "0 removed, 7 in all" in user.sync()


def test_an_old_github_deletion_is_found_from_the_link_to_the_last_page(user, github):
    github.links_to_last = True
    numbers = [github.add(f"Item {number}") for number in range(200)]
    user.sync()
    github.delete(numbers[70])

    assert "1 removed, 199 in all" in user.sync()


def test_a_gitlab_deletion_is_found_in_a_short_list_without_a_total(user, start):
    gitlab = user.connect(start(GitLab))
    gitlab.most_counted = 0
    deleted, _ = gitlab.add("Deleted"), gitlab.add("Stays")
    user.sync()
    gitlab.delete(deleted)

    assert "1 removed, 1 in all" in user.sync()
