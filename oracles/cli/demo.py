"""`oracles demo`: a short run of edits through the real hook, in a temporary repository."""

import os
import textwrap
from collections.abc import Iterator

from oracles.daemon import client, lifecycle
from oracles.hosts import hook_table
from oracles.hosts.claude.simulator import FakeHost
from oracles.hosts.scratch_project import fake_token, repository
from oracles.hosts.simulator import HookResult

_FILES = {
    "ruff.toml": 'lint.select = ["E", "F"]\n\n[format]\n',
    ".oracles/rules/refund-is-audited.yml": """\
id: refund-is-audited
language: python
severity: error
message: This refund is never audited
note: Call audit(order) before the money moves.
rule:
  kind: function_definition
  has: {pattern: bank.refund($$$), stopBy: end}
  not:
    has: {pattern: audit($$$), stopBy: end}
""",
    "shop.py": """\
import os

from payments import audit, bank


def total(order):
    return sum(line.price for line in order.lines) + legacy_fee


def refund(order):
    audit(order)
    bank.refund(order.id, total(order))
""",
}


def demo() -> None:
    """Play a few edits through the real hook. It shows what the agent would see."""
    hook = hook_table.own_executable()
    with repository(_FILES) as root:
        # With a home of its own, the demo reads none of the user's config and leaves nothing.
        home = str(root.parent)
        env = {"HOME": home, "XDG_RUNTIME_DIR": home, "PATH": os.environ.get("PATH", os.defpath)}
        agent = FakeHost.running([str(hook)], root, env)
        print("shop.py has old debt: an unused import and an undefined name.")
        lifecycle.start(client.address(env), env)
        for title, result in _edits(agent, env):
            print(f"\n{title} ({result.seconds * 1000:.0f} ms)")
            text = "\n".join(filter(None, [result.agent, result.user]))
            print(textwrap.indent(text or "(silence)", "    "))


def _edits(agent: FakeHost, env: dict[str, str]) -> Iterator[tuple[str, HookResult]]:
    yield "A harmless edit", agent.edit("shop.py", "line.price for", "line.net for")
    yield "A typo", agent.edit("shop.py", "total(order))", "totl(order))")
    yield "The typo fixed", agent.edit("shop.py", "totl(order))", "total(order))")
    yield "A required call deleted", agent.edit("shop.py", "    audit(order)\n", "")
    yield "Put back, untidily", agent.edit("shop.py", "    bank.", "    audit( order )\n    bank.")
    yield "A token", agent.write("deploy.py", f'GITHUB_TOKEN = "{fake_token()}"\n')
    logged = '    print("refund for", order.email)\n    bank.'
    yield "An address in a log", agent.edit("shop.py", "    bank.", logged)
    yield "A typo through the shell", agent.bash("echo 'print(totl)' >> shop.py", env)
    yield "An import, not used yet", agent.edit("shop.py", "import os\n", "import os\nimport re\n")
    yield "The end of the turn", agent.end_turn()
