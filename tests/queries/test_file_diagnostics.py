"""`oracles lsp diagnostics`."""

import json

import pytest

from tests.lsp.test_faults import table
from tests.queries.asking import ask
from tests.sandbox import github_token, places
from tests.servers import SAMPLES


def test_old_errors_are_listed_too_in_the_shape_of_check(box):
    sample = SAMPLES["ty"]
    sample.set_up(box)
    assert ask(box, "diagnostics", sample.path).status == 0

    box.commit({sample.path: sample.bad})
    reply = ask(box, "diagnostics", sample.path, as_json=True)
    report = json.loads(reply.stdout)
    assert (reply.status, places(report)) == (1, [("cart.py", 3, "invalid-argument-type")])
    assert report["findings"][0]["column"] == 26
    assert [(outcome["oracle"], outcome["status"]) for outcome in report["outcomes"]] == [
        ("lsp", "ran")
    ]


def test_a_diagnostic_that_quotes_a_secret_is_masked(box):
    box.put("a.py", f'token: int = "{github_token()}"\n')
    output = ask(box, "diagnostics", "a.py").stdout
    assert "invalid-assignment" in output
    assert github_token() not in output


def test_a_server_that_only_pushes_says_how_fresh_its_answer_is(box):
    box.personal(table("pushes"))
    box.put("a.fake", "BAD\n")
    reply = ask(box, "diagnostics", "a.fake")
    assert reply.status == 1
    assert "fake only pushes diagnostics" in reply.stdout
    (outcome,) = json.loads(ask(box, "diagnostics", "a.fake", as_json=True).stdout)["outcomes"]
    assert "only pushes" in outcome["reason"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        (table("crashes"), "out of cheese"),
        (table("degraded"), "is degraded"),
        (table("hangs") + "[oracle.lsp]\ntimeout_s = 1\n", "ask again in a moment"),
        ("", "no language server is known"),
    ],
    ids=["crashes", "degraded", "hangs", "none"],
)
def test_a_server_that_cannot_tell_never_passes_for_clean(box, config, cause):
    box.personal(config)
    box.put("a.fake", "fine\n")
    reply = ask(box, "diagnostics", "a.fake", as_json=True)
    (outcome,) = json.loads(reply.stdout)["outcomes"]
    assert (reply.status, outcome["status"]) == (2, "failed")
    assert cause in outcome["reason"]


def test_a_projects_own_server_needs_trust_only_in_an_agents_shell(box):
    box.commit({"oracles.toml": table("works"), "a.fake": "BAD\n"})
    assert ask(box, "diagnostics", "a.fake").status == 1

    box.env["CLAUDECODE"] = "1"
    reply = ask(box, "diagnostics", "a.fake")
    assert reply.status == 2
    assert "oracles trust" in reply.stdout

    box.trust(env={"CLAUDECODE": ""})
    assert ask(box, "diagnostics", "a.fake").status == 1
