import re

import pytest
from typer.main import get_command
from typer.testing import CliRunner

from oracles.cli.app import app


def commands(command, words=()):
    yield words
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, (*words, name))


@pytest.mark.parametrize("words", list(commands(get_command(app))), ids=" ".join)
def test_help_is_not_cut_short_in_a_narrow_terminal(words):
    ended = CliRunner().invoke(app, [*words, "--help"], terminal_width=78)
    usage, _, rest = ended.output.partition("\n\n")

    assert ended.exit_code == 0
    assert not re.search(r"\.\.\.[]}]", usage)
    assert not re.search(r"\.\.\.$", rest, re.MULTILINE)
