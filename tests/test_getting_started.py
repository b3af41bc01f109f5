"""Plays docs/getting-started.md, so that its commands and their output stay true.

A `console` block holds commands and their output. A block with a title is a file to write, except
for "agent": what an agent reads after it writes the previous file.
"""

import re
import shlex

from tests.sandbox import CHECKOUT

_BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)


def test_the_commands_print_what_the_page_shows(box):
    blocks = _BLOCK.findall((CHECKOUT / "docs/getting-started.md").read_text())
    assert blocks

    last_file = None
    for language, title, body in blocks:
        if language == "console":
            _run_commands(box, body)
        elif title == "agent":
            assert _write_as_agent(box, last_file) == body.strip()
        else:
            box.put(title, body)
            last_file = title


def _run_commands(box, transcript):
    for step in re.split(r"^\$ ", transcript, flags=re.MULTILINE)[1:]:
        command, _, expected = step.partition("\n")
        program, *args = shlex.split(command)
        if program == "git":
            output = box.git(*args)
        else:
            assert program == "oracles"
            result = box.oracles(*args)
            output = (result.stdout + result.stderr).replace(str(box.home), "/home/you")
        assert _without_hashes(output) == _without_hashes(expected), command


def _write_as_agent(box, path):
    text = box.read(path)
    box.git("restore", path)
    return box.agent().write(path, text).agent


def _without_hashes(text):
    return re.sub(r"\b[0-9a-f]{10}\b", "COMMIT", text).strip()
