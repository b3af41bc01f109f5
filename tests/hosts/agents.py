"""A simulated session of any agent, whose hooks run in this process."""

import time

from oracles.daemon.protocol import Request
from oracles.hosts import registry
from oracles.hosts.hook_handler import handle
from oracles.hosts.simulator import Simulator

HOSTS = {host.KEY: host for host in registry.HOSTS}
OTHERS = [key for key in HOSTS if key != "claude"]


def run_hook(box, payload, *args):
    reply = handle(Request(list(args), str(box.root), box.env, payload, time.monotonic()))
    reply.record()
    return reply


def simulate(box, key, entries=None):
    """`entries` has the arguments of each of our commands that the agent runs on an event."""
    if key == "claude":
        return box.agent()

    def hook(payload, _):
        replies = [run_hook(box, payload, *args) for args in entries or [[f"--agent={key}"]]]
        assert {(reply.status, reply.stderr) for reply in replies} == {(0, "")}
        assert sum(bool(reply.stdout) for reply in replies) <= 1
        return max(replies, key=lambda reply: reply.stdout)

    return Simulator(hook, box.root, dialect=HOSTS[key].installer().dialect)
