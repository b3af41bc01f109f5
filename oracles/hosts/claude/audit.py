"""Finds settings that make Claude Code run our hooks wrongly, twice or never."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from oracles.hosts import hook_table
from oracles.hosts.claude import client_version, plugin_folder, wiring
from oracles.hosts.claude.hook_entry import Entry
from oracles.hosts.claude.merged_settings import Layer, Setup
from oracles.hosts.translation import BACKGROUND
from oracles.report.doctor_report import Level, Row, problem

_SUBJECTS = {
    "SessionStart": ("startup", "resume", "clear", "compact"),
    "InstructionsLoaded": ("path_glob_match",),
}
"""The values that a matcher must accept, for events on which our wiring has no matcher."""
_ADDED_LATER = ("SessionEnd", "Monitor", "PowerShell", "Agent", "Task", "mcp__.*")
"""The events and tools that the settings of release 0.1.0 lack. Those settings still work."""


def audit(setup: Setup) -> list[Row]:
    rows = [row for layer in setup.layers for row in _layer_rows(layer)]
    if setup.entries:
        version = client_version.installed(setup.inherited)
        unknown = client_version.unknown_events(version or client_version.ASSUMED)
        rows += [
            *_version_rows(version, [entry for entry in setup.entries if entry.event in unknown]),
            *_missing_hooks(setup.entries, [*unknown, *_in_plugin(setup.entries)]),
            *_duplicate_hooks(setup.entries),
            *_plugin_rows(setup),
        ]
    elif not rows:
        files = ", ".join(str(layer.file) for layer in setup.layers)
        rows.append(problem("hooks", f"not installed in any of {files}", "run `oracles install`"))
    return list(dict.fromkeys([*rows, *_switch_rows(setup)]))


def runnable(setup: Setup) -> list[Entry]:
    safe = [entry for entry in setup.entries if entry.is_safe_to_run]
    return [entry for entry in safe if not entry.missing_file and not _defect(entry)]


def _layer_rows(layer: Layer) -> Iterator[Row]:
    if layer.error:
        hint = "fix it; until then, Claude Code may ignore all that is in it"
        yield problem("settings", f"{layer.file}: {layer.error}", hint)
    rows = [row for entry in layer.entries if (row := _entry_row(entry))]
    if layer.entries and not any(row.level is Level.PROBLEM for row in rows):
        programs = dict.fromkeys(Path(entry.files[0]) for entry in layer.entries)
        yield Row(Level.OK, "hooks", f"in {layer.file}", programs=tuple(programs))
    yield from rows


def _entry_row(entry: Entry) -> Row | None:
    hint = f"run {entry.setup_command()}"
    if missing := entry.missing_file:
        if missing != entry.files[0]:
            missing = f"an entry point in {os.path.dirname(missing)}"
        return problem("hooks", f"{entry.file} names {missing}, which does not exist", hint)
    if not entry.is_safe_to_run:
        detail = (
            f"{entry.file} has a command for {entry.files[0]} that does not plainly start this"
            " installation; a clone can bring such a file along, so it was not run"
        )
        return problem("hooks", detail, f"{hint}, or the `oracles doctor` of that installation")
    if defect := _defect(entry):
        return problem("hooks", f"{entry.event} in {entry.file} {defect}", hint)
    timeouts = [
        handler["timeout"] for event, _, handler in _expected_handlers() if event == entry.event
    ]
    if not timeouts:
        detail = f"{entry.file} has an entry for {entry.event}, an event that oracles does not use"
        return problem("hooks", detail, hint)
    if entry.timeout and entry.timeout < timeouts[0]:
        detail = f"{entry.event} in {entry.file} is ended in silence after {entry.timeout:g} s"
        return Row(Level.NOTE, "timeout", detail, f"{hint}, which gives it {timeouts[0]} s")
    return None


def _defect(entry: Entry) -> str | None:
    fields = entry.fields
    if fields.get("type") != "command":
        return 'is ignored, since its "type" is not "command"'
    if "timeout" in fields and (entry.timeout or 0) <= 0:
        return 'is ignored, since its "timeout" is not a number above 0'
    if "\0" in entry.command:
        return "has a NUL in its command"
    if fields.get("if"):
        return 'has an "if", so it misses some calls'
    if entry.in_background and not fields.get("asyncRewake"):
        return f'has {BACKGROUND} but no "asyncRewake", so it does not wake the agent'
    if not entry.in_background and (fields.get("async") or fields.get("asyncRewake")):
        return "runs in the background, where its answer is dropped"
    return None


def _expected_handlers() -> list[tuple[str, object, dict[str, Any]]]:
    return list(hook_table.handlers({"hooks": wiring.wiring(Path(hook_table.EXECUTABLE))}))


def _slots(entries: Sequence[Entry], but: Sequence[str] = ()) -> Iterator[tuple[str, list[Entry]]]:
    """Yield each case in which exactly one of our hooks should run, with the entries that do."""
    for event, matcher, handler in _expected_handlers():
        background = BACKGROUND in handler["command"]
        on_event = [entry for entry in entries if entry.event == event]
        candidates = [entry for entry in on_event if entry.in_background == background]
        name = f"{event} in the background" if background else event
        subjects = str(matcher).split("|") if matcher else _SUBJECTS.get(event, [""])
        for subject in subjects:
            label = f"{name} of {subject}" if subject and candidates else name
            if event not in but and subject not in but:
                yield label, [entry for entry in candidates if entry.fires_for(subject)]


def _version_rows(version: client_version.Version | None, too_new: list[Entry]) -> Iterator[Row]:
    client = f"Claude Code {client_version.text(version)}" if version else "an old Claude Code"
    for entry in too_new:
        effect = f"{client} ignore all of {entry.file}, your permissions included"
        if version:
            hint = f"run {entry.setup_command()}, or upgrade Claude Code"
            yield problem("version", f"our {entry.event} entry makes {effect}", hint)
        else:
            detail = (
                f"`claude --version` gave no answer; our {entry.event} entry would make {effect}"
            )
            hint = f"run {entry.setup_command('uninstall')}, then {entry.setup_command()}"
            yield Row(Level.NOTE, "version", detail, hint)
    if version and not too_new:
        yield Row(Level.OK, "version", f"{client} knows each event in our settings")


def _in_plugin(entries: Sequence[Entry]) -> list[str]:
    folders = {plugin_folder.locate(entry.file) for entry in entries}
    return [event for folder in folders for event in plugin_folder.hooked_events(folder)]


def _missing_hooks(entries: Sequence[Entry], excused: Sequence[str]) -> Iterator[Row]:
    for level, left_out in ((Level.PROBLEM, (*excused, *_ADDED_LATER)), (Level.NOTE, excused)):
        if gaps := [label for label, firing in _slots(entries, left_out) if not firing]:
            detail = f"no oracles hook runs at {', '.join(dict.fromkeys(gaps))}"
            yield Row(level, "events", detail, f"run {entries[0].setup_command()}")
            return


def _duplicate_hooks(entries: Sequence[Entry]) -> Iterator[Row]:
    for _, firing in _slots(entries):
        if len(firing) < 2:
            continue
        first, last = firing[0], firing[-1]
        files = " and ".join(dict.fromkeys(str(entry.file) for entry in firing))
        # Claude Code runs a repeated command once, but only if the text is identical.
        are_same = len({entry.command for entry in firing}) == 1
        effect = "both will run as soon as they differ" if are_same else "both run"
        hint = f"run {last.setup_command('uninstall')} or {first.setup_command('uninstall')}"
        if first.file == last.file:
            hint = f"run {first.setup_command()}"
        yield problem("hooks", f"installed twice, in {files}; {effect}", hint)


def _plugin_rows(setup: Setup) -> Iterator[Row]:
    found = {plugin_folder.locate(entry.file): entry for entry in reversed(setup.entries)}
    programs = {folder: plugin_folder.program(folder) for folder in found}
    for folder, program in programs.items():
        hint = f"run {found[folder].setup_command()}"
        if program and os.path.exists(program):
            yield Row(Level.OK, "plugin", f"in {folder}")
        elif program:
            yield problem("plugin", f"{folder} names {program}, which does not exist", hint)
        elif not any(programs.values()):
            yield Row(Level.NOTE, "plugin", "not installed, so the agent lacks our MCP tools", hint)


def _switch_rows(setup: Setup) -> Iterator[Row]:
    if file := setup.switched_on_in("disableAllHooks"):
        yield problem("switch", f'"disableAllHooks" in {file} turns every hook off', "remove it")
    value, file = setup.variable("ORACLES_DISABLE")
    if hook_table.disables(value):
        where = f'under "env" in {file}' if file else "in the environment"
        hint = "remove it" if file else "unset it, and restart Claude Code"
        yield problem("switch", f"ORACLES_DISABLE {where} turns our hooks off", hint)
    value, file = setup.variable("PATH")
    if file and "$" in value:
        detail = f'PATH under "env" in {file} has a variable, which Claude Code does not expand'
        yield problem("PATH", detail, "write every folder out")
