"""A transcript holds secrets and other people's text, in a format that may change."""

import copy
import json
import random

import pytest

from oracles.config.caller import Caller
from oracles.engine import project_loader
from oracles.transcripts import html_report, json_report, replay, summary, text_report
from oracles.transcripts.catalog import Catalog
from oracles.transcripts.claude.store import Transcript
from oracles.transcripts.safe_text import last_line, safe
from oracles.transcripts.timeline import Timeline
from tests.sandbox import github_token
from tests.tools import contents
from tests.transcripts.recording import transcript


def reports(night):
    ids = (night.hooked.id, night.bare.id)
    for words in (["list"], ["show", ids[0]], ["compare", *ids], ["replay"]):
        for output in ("text", "json") if words == ["replay"] else ("text", "json", "html"):
            yield night.box.oracles("sessions", *words, f"--format={output}", check=True).stdout


def test_no_report_has_a_secret_or_a_control_character_and_nothing_is_copied(night):
    printed = "".join(reports(night))

    assert "ghp_" not in printed
    assert "[masked]" in printed
    assert printed.replace("\n", "").isprintable()
    ours = contents(night.box.home / ".local") | contents(night.box.home / ".cache")
    assert [file for file, data in ours.items() if b"Add VAT" in data] == []


@pytest.mark.parametrize("padding", ["x " * 140, " " * 8290, "x" * 8290])
def test_shortening_a_text_never_shows_part_of_a_secret(padding):
    token = github_token()
    assert "ghp_" not in safe(f"a {padding} {token} and so on")
    assert token[-8:] not in last_line(f"first\n{token} {padding * 2}")


def test_a_private_key_is_masked_in_a_prompt_and_at_the_end_of_an_output():
    body = "\n".join(random.Random(row).randbytes(32).hex() for row in range(30))
    edge = "-----{} RSA PRIVATE " + "KEY-----"
    key = f"{edge.format('BEGIN')}\n{body}\n{edge.format('END')}"

    assert body[:20] not in safe(f"Use {key}")
    assert body[-20:] not in last_line(f"{edge.format('BEGIN')}\n{body}")


def places(value):
    keys = (
        value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    )
    for key in keys:
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize("seed", range(40))
def test_rows_of_any_shape_are_never_fatal(night, tmp_path, seed):
    dice = random.Random(seed)
    odd = [None, -1, 1e999, 10**400, "", "\0\ud800", "9999-12-31T23:59:59Z", [], [1], {"a": {}}]
    lines = transcript(night.box, night.hooked if seed % 2 else night.bare).read_bytes()
    rows = [row for row in map(json.loads, lines.splitlines()) if len(str(row)) < 3000]
    for row in rows:
        for holder, key in list(places(row)):
            if dice.random() < 0.04:
                holder[key] = copy.deepcopy(dice.choice(odd))
    damaged = Transcript(tmp_path / "damaged.jsonl")
    damaged.file.write_text("\n".join(map(json.dumps, rows)))

    timeline = Timeline(damaged.folder)
    session = summary.read(damaged, night.box.env, int, timeline)
    assert session.unread.total()
    assert json.loads(json_report.one(session, timeline), parse_constant=pytest.fail)
    assert text_report.one(session, timeline).replace("\n", "").isprintable()
    if seed < 6:
        assert html_report.one(session, timeline).endswith("</html>")
        assert html_report.listing([session], "project").endswith("</html>")
    env = night.box.env
    context = project_loader.open_project(night.box.root, night.box.root, env, Caller())
    assert replay.replay(damaged, Catalog(night.box.root, env), context, int).unread_rows
