import pytest

from oracles.memory.vault import references, store
from tests.sample_vault import library


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("Implement issue #102.", ["#102"]),
        ("Review !201, which closes `#7` (and #8/#9)", ["!201", "#7", "#8", "#9"]),
        ("See group/sub/app#4 and PR#5", ["group/sub/app#4", "#5"]),
        ("https://git.example.com/team/app/-/merge_requests/4#note_1", ["team/app!4"]),
        ("Step #2 sets color: #333, not #0f0 or #12ab34", []),
        ("&#102; docs/a.md#3 https://example.com/a/#4 [up](#1-start) Done!2", []),
        ("#1  0x00005555 in main\n```\nif !1 {} #2\n```", []),
    ],
)
def test_a_forges_keys_are_told_from_other_numbers(text, keys):
    assert [citation.key for citation in references.within(text)] == keys


@pytest.mark.parametrize(
    ("branches", "keys"),
    [
        ("102 102-mail fix/102-2fa ana/issue-102 worktree-102-mail bug/#102 102_mail", ["#102"]),
        ("GG-7-mail feature/GG-7", ["GG-7"]),
        ("main v2 2025-01-05-notes release/2 16-3-stable 1.2.x utf8-names bump-to-3", []),
    ],
)
def test_a_branch_names_its_ticket(branches, keys):
    found = {branch: references.branch_keys(branch) for branch in branches.split()}
    assert found == dict.fromkeys(found, keys)


@pytest.mark.parametrize(
    ("remote", "site"),
    [
        ("https://me:pw@git.example.com:8443/team/app.git", "https://git.example.com:8443"),
        ("git@git.example.com:team/app.git", "https://git.example.com"),
        ("ssh://git@git.example.com:2222/team/app", "https://git.example.com"),
        ("../mirrors/app.git", None),
    ],
)
def test_the_remote_gives_a_bare_key_its_link(box, remote, site):
    box.git("remote", "add", "origin", remote)
    store.initialise(library(box))
    cited = references.completed(references.within("#4 !4"), store.find(library(box), box.env))
    pages = [f"{site}/team/app/{page}/4" if site else "" for page in ("issues", "-/merge_requests")]
    assert [citation.link for citation in cited] == pages
    assert len({references.wikilink(citation).split()[0] for citation in cited}) == 2
