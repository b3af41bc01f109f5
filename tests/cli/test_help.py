import re
import sys

import pytest
from typer.testing import CliRunner

from oracles.cli.app import COMMANDS, app, load


def commands(command, words=()):
    yield words
    for name, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*words, name))


EVERY = [(), *(words for name in COMMANDS for words in commands(load(name), (name,)))]


@pytest.mark.parametrize("words", EVERY, ids=" ".join)
def test_help_is_not_cut_short_in_a_narrow_terminal(words):
    ended = CliRunner().invoke(app, [*words, "--help"], terminal_width=78)
    usage, _, rest = ended.output.partition("\n\n")

    assert ended.exit_code == 0
    assert not re.search(r"\.\.\.[]}]", usage)
    assert not re.search(r"\.\.\.$", rest, re.MULTILINE)


@pytest.mark.parametrize("name", COMMANDS)
def test_the_list_of_commands_quotes_each_ones_own_help(name):
    assert load(name).help.startswith(COMMANDS[name][1])


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'doctor'?" in CliRunner().invoke(app, ["docter"]).output


@pytest.mark.parametrize("option", ["--version", "--help"])
def test_the_options_import_no_command(box, option):
    script = (
        "import atexit, sys; from oracles.cli.app import main;"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    loaded = box.run(sys.executable, "-c", script, option, check=True).stderr.split()
    ours = {name.removeprefix("oracles.") for name in loaded if name.startswith("oracles.")}
    assert ours == {"cli", "cli.app", "system", "system.interpreter"}
