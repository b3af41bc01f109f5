"""`oracles lsp` and `oracles mcp`, through the real executable."""

import sys
from subprocess import PIPE, Popen

import anyio
from mcp import ClientSession, StdioServerParameters, stdio_client

from oracles.daemon import client
from tests.lsp.test_faults import table
from tests.sandbox import BIN, eventually, is_alive
from tests.servers import SAMPLES

DEFINITION = "prices.py:1:5 def total(net: int) -> int:"


def note_each_start(box):
    """Has every ty server write its process id to the file that is returned."""
    starts = box.folder / "starts"
    ty = box.program(box.folder / "ty", f"echo $$ >> '{starts}'; exec '{BIN / 'ty'}' server")
    box.personal(f'[lsp.ty]\ncommand = ["{ty}"]\n')
    return starts


def call_tools(box, *calls):
    """The tools on offer, and the result of each call."""

    async def converse():
        server = StdioServerParameters(
            command=str(BIN / "oracles"), args=["mcp"], env=box.env, cwd=box.root
        )
        async with stdio_client(server, sys.__stderr__) as pipes, ClientSession(*pipes) as session:
            await session.initialize()
            offered = (await session.list_tools()).tools
            results = [await session.call_tool(*call) for call in calls]
        return offered, [(item.is_error, item.content[0].text) for item in results]

    return anyio.run(converse)


def test_commands_share_one_warm_server_that_ends_with_the_daemon(box):
    SAMPLES["ty"].set_up(box)
    starts = note_each_start(box)
    assert box.oracles("lsp", "definition", "total").stdout == f"{DEFINITION}\n"
    box.put("cart.py", SAMPLES["ty"].bad)
    assert box.oracles("lsp", "diagnostics", "cart.py", "--format=json").returncode == 1

    (pid,) = starts.read_text().split()
    assert is_alive(pid)
    box.oracles("daemon", "stop", check=True)
    assert eventually(lambda: not is_alive(pid))


def test_where_there_can_be_no_daemon_the_command_answers_and_leaves_no_server(box):
    SAMPLES["ty"].set_up(box)
    starts = note_each_start(box)
    folder = box.folder / client.address(box.env).split("/")[-2]
    folder.chmod(0o755)
    try:
        assert box.oracles("lsp", "definition", "total").stdout == f"{DEFINITION}\n"
    finally:
        folder.chmod(0o700)
    assert eventually(lambda: not is_alive(starts.read_text().strip()))


def test_other_commands_import_neither_the_mcp_sdk_nor_pygls(box):
    listing = (
        "import sys, oracles.serve; from oracles.cli.app import COMMANDS, load;"
        "list(map(load, COMMANDS.keys() - {'mcp'})); print(*sys.modules)"
    )
    loaded = box.run(sys.executable, "-c", listing, check=True).stdout.split()
    assert {"mcp", "pygls"}.isdisjoint(loaded)


def test_the_mcp_server_ends_when_told_to_though_its_input_is_open(box):
    with Popen([BIN / "oracles", "mcp"], stdin=PIPE, stdout=PIPE, env=box.env) as server:
        server.stdin.write(b'{"jsonrpc": "2.0", "id": 1, "method": "ping"}\n')
        server.stdin.flush()
        assert server.stdout.readline()
        server.terminate()
        assert server.wait(60) != 0


def test_the_mcp_tools_answer_as_the_commands_do_and_need_trust(box):
    SAMPLES["ty"].set_up(box)
    box.commit({"oracles.toml": table("works"), "a.fake": "BAD\n"})
    box.git("worktree", "add", "--quiet", "../other")
    box.put("../other/oracles.toml", "")
    box.put("../other/cart.py", SAMPLES["ty"].bad * 60)

    offered, (found, broken, untrusted, gone) = call_tools(
        box,
        ("definition", {"target": "total"}),
        ("diagnostics", {"file": "cart.py", "folder": "../other"}),
        ("diagnostics", {"file": "a.fake"}),
        ("hover", {"target": "gone.py:1:1"}),
    )

    assert {"hover", "references", "implementations", "symbols"} < {tool.name for tool in offered}
    assert (found[0], found[1].splitlines()[0]) == (False, DEFINITION)
    assert not broken[0]
    assert broken[1].endswith("60 blocking findings.")
    assert "lists the rest" in broken[1]
    assert untrusted[0]
    assert "oracles trust" in untrusted[1]
    assert gone[0]
    assert "there is no file gone.py" in gone[1]
