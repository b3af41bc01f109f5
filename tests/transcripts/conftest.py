from dataclasses import dataclass

import pytest

from tests.e2e.client import bash, edit, write
from tests.sandbox import Sandbox, github_token, sandbox
from tests.transcripts.recording import HOSTILE, Recording, read, record, subagent

LONG = "".join(f"def f{number}():\n    return {number}\n\n\n" for number in range(600))


@dataclass(frozen=True)
class Night:
    box: Sandbox
    bare: Recording
    """Ran without the hooks, and was compacted and resumed."""
    hooked: Recording


@pytest.fixture(scope="session")
def night():
    """Two sessions that make the same mistakes. Tests must leave them as they are."""
    with sandbox() as box:
        app, long, rates = (box.root / name for name in ("app.py", "long.py", "rates.py"))
        box.commit(
            {
                "ruff.toml": "",
                app: "def total(order):\n    return order.net + old_debt\n",
                long: LONG + "END = 1\n",
                rates: "RATE = 1\n",
            }
        )
        steps = [
            read(app),
            edit(app, "order.net", "order.net + vat"),
            bash("pytst -q"),
            edit(app, "+ vat", "* 2"),
            subagent(f"Rates {HOSTILE}"),
            read(rates),
            edit(rates, "1", "standard"),
            "The rates are in.",
            write(box.root / "keys.py", f'TOKEN = "{github_token()}"\n'),
        ]
        unseen = [read(long), edit(long, "END = 1", "END = nope"), bash("echo 'x = y' > made.py")]
        bare = record(box, "Add VAT", *steps, *unseen, "VAT is added.")
        bare = record(box, "/compact", resume=bare)
        bare = record(box, "Go on", bash("true"), resume=bare)

        box.git("checkout", ".")
        box.git("clean", "--force")
        box.oracles("install", check=True)
        leak = bash(f"echo {github_token(1)} {'x' * 400}; echo {github_token(2)} >&2; false")
        prompt = f"{HOSTILE} with {github_token(3)}"
        yield Night(box, bare, record(box, prompt, *steps, leak, HOSTILE))
