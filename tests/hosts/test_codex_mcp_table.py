from pathlib import Path

import pytest

from oracles.core import toml
from oracles.core.errors import OraclesError
from oracles.hosts.codex.mcp_table import with_server

CLI = Path('/my "tools"/é\\/oracles')


@pytest.mark.parametrize(
    "text",
    [
        "",
        'model = "m"',
        "a = 1\n\n",
        '[mcp_servers.a]\ncommand = "a"\n\n# About b.\n[b]\n',
        'mcp_servers.a.command = "a"\nb = 1\n',
    ],
)
def test_our_table_goes_last_and_leaves_no_trace(text):
    added = with_server(text, CLI)
    assert added.startswith(text)
    assert toml.loads(added)["mcp_servers"]["oracles"]["command"] == str(CLI)
    assert with_server(added, None) == text


def test_the_users_additions_outlive_a_move_and_their_comments_an_uninstall():
    theirs = "\n# Mine.\n[b]\n"
    options = '\n# Slow.\nstartup_timeout_sec = 30\n\n[mcp_servers.oracles.env]\nA = "1"\n'
    text = with_server("a = 1\n", Path("/old/oracles")) + options + theirs
    assert with_server(text, Path("/new/oracles")) == text.replace("/old/", "/new/")
    assert with_server(text, None) == f"a = 1\n{theirs}"


def test_servers_in_an_inline_table_are_refused():
    with pytest.raises(OraclesError, match="a table of its own"):
        with_server('mcp_servers = {a = {command = "a"}}\n', CLI)
