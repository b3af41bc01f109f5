import json
import shutil

from oracles.core.finding import Finding
from oracles.core.span import Span
from oracles.report import agent, user
from oracles.transcripts.catches import Catches
from oracles.transcripts.events import Feedback
from tests.e2e.client import Tool, edit, write
from tests.transcripts.recording import record, rewrite, sessions, transcript


def steps(night, recording):
    return sessions(night.box, "show", recording.id[:6])["timeline"]


def test_the_timeline_has_prompts_calls_subagents_and_compactions_in_order(night):
    timeline = steps(night, night.bare)

    assert [step["name"] for step in timeline] == [
        *("prompt", "Read", "Edit", "Bash", "Edit", "Agent", "Read", "Edit", "answer", "Write"),
        *("Read", "Edit", "Bash", "answer", "compaction", "prompt", "Bash", "answer"),
    ]
    assert [step["text"] for step in timeline if step["agent"]] == [
        *("rates.py", "rates.py", "The rates are in.")
    ]
    assert timeline[3]["error"].endswith("pytst: command not found")


def test_a_finding_follows_its_edit_and_has_the_time_and_calls_to_its_fix(night):
    timeline = steps(night, night.hooked)
    edit, finding = timeline[2:4]

    assert (edit["name"], finding["rule"], finding["line"]) == ("Edit", "F821", 2)
    assert (finding["message"], finding["calls_to_fix"]) == ("Undefined name `vat`", 2)
    assert finding["seconds_to_fix"] > 0
    fates = [(s["path"], s["resolution"], bool(s["agent"])) for s in timeline if "rule" in s]
    assert fates == [
        ("app.py", "fixed", False),
        ("rates.py", "left", True),
        ("keys.py", "fixed", False),
    ]


def test_the_text_says_what_became_of_each_finding(night):
    text = night.box.oracles("sessions", "show", night.hooked.id).stdout

    assert "3 caught, 1 left" in text
    assert "app.py:2 F821 Undefined name `vat` [fixed after " in text
    assert "rates.py:1 F821 Undefined name `standard` [left]" in text
    assert "keys.py [denied]" in text


def test_a_mistake_that_is_made_again_is_another_finding_with_its_own_message(box):
    box.commit({"ruff.toml": ""})
    box.oracles("install", check=True)
    file = box.root / "a.py"
    steps = [write(file, "A = x\n"), edit(file, "x", "1"), edit(file, "1\n", "1\nB = x\nC = y\n")]
    findings = sessions(box, "show", record(box, "go", *steps).id)["findings"]

    assert [(item["line"], item["message"], item["resolution"]) for item in findings] == [
        (1, "Undefined name `x`", "fixed"),
        (2, "Undefined name `x`", "left"),
        (3, "Undefined name `y`", "left"),
    ]


def test_a_slash_command_is_a_prompt(box):
    box.commit({".claude/commands/ticket.md": "Work on ticket $ARGUMENTS.\n"})
    session = sessions(box, "show", record(box, "/ticket 12 <soon>").id)
    assert (session["first_prompt"], session["prompts"]) == ("/ticket 12 <soon>", 1)


def test_what_two_oracles_say_of_one_line_is_one_finding(box):
    box.commit({"pyproject.toml": "[tool.ruff]\n[tool.mypy]\n"})
    box.oracles("install", check=True)
    recording = record(box, "go", write(box.root / "a.py", "RATE = standard\n"))
    session = sessions(box, "show", recording.id)

    assert "(also " in session["timeline"][-1]["text"]
    assert (session["caught"], session["left"]) == (1, 1)


def test_another_hooks_words_are_not_our_findings_and_its_failure_is_shown(box):
    commands = ["echo 'a.py:1:1 E1 Bad' >&2; exit 2", "echo Broken >&2; exit 1"]
    hooks = [{"hooks": [{"type": "command", "command": command} for command in commands]}]
    box.put(box.home / ".claude/settings.json", json.dumps({"hooks": {"PostToolUse": hooks}}))
    session = sessions(box, "show", record(box, "go", write(box.root / "a.py", "")).id)

    assert (session["had_hooks"], session["findings"]) == (False, [])
    assert ["Broken" in s["error"] for s in session["timeline"] if s["kind"] == "failure"] == [True]


def test_an_unknown_or_ambiguous_id_is_refused(box):
    file = transcript(box, record(box, "go"))
    for name in ("twin-1", "twin-2"):
        shutil.copy(file, file.with_stem(name))

    ambiguous, unknown = (box.oracles("sessions", "show", word) for word in ("twin", "../*"))
    assert (ambiguous.returncode, unknown.returncode) == (2, 2)
    assert "give more of the id: twin-1, twin-2" in ambiguous.stderr
    assert 'no session\'s id starts with "../*"' in unknown.stderr


def test_compare_puts_calls_time_and_tokens_side_by_side(night):
    words = ("compare", night.bare.id[:8], night.hooked.id[:8])
    rows = [line.split() for line in night.box.oracles("sessions", *words).stdout.splitlines()]
    outputs = [f"{side.served['output']:,}" for side in (night.bare, night.hooked)]

    assert ["Edit", "4", "3", "-25%"] in rows
    assert ["Output", *outputs] in [row[:3] for row in rows]
    assert ["Left", "-", "1"] in rows
    assert any(row[:1] == ["Time"] for row in rows)
    first, second = sessions(night.box, *words)["sessions"]
    assert (first["tool_calls"]["Edit"], second["tokens"]) == (4, night.hooked.served)


def test_an_error_of_our_mcp_tool_is_not_a_denial(box):
    box.oracles("install", check=True)
    name = "mcp__plugin_oracles_oracles__definition"
    box.put(".claude/settings.local.json", json.dumps({"permissions": {"allow": [name]}}))
    calls = [Tool("ToolSearch", {"query": f"select:{name}"}), Tool(name, {"target": "nope"})]
    recording = record(box, "go", *calls)

    assert 'no symbol "nope"' in sessions(box, "show", recording.id)["timeline"][2]["error"]


def test_an_interruption_is_not_a_prompt(box):
    recording = record(box, "go")
    row = {"type": "user", "message": {"content": "[Request interrupted by user for tool use]"}}
    rewrite(transcript(box, recording), lambda rows: [*rows, row])

    assert sessions(box, "show", recording.id)["prompts"] == 1


def test_a_long_finding_is_known_to_be_left_without_the_ledger():
    findings = [Finding("mypy", "arg-type", "a.py", Span.at(1), "Wrong type " * 30)]
    catches = Catches()
    catches.add(Feedback(agent.at_stop(findings)), 1, "")
    catches.add(Feedback(user.unresolved(findings), to_user=True), 2, "")

    assert [catch.resolution for catch in catches.joined_with([])] == ["left"]
