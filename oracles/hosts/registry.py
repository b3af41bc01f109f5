"""Lists the hosts, and asks them who is calling."""

from collections.abc import Mapping
from dataclasses import replace

from oracles.config.caller import Caller
from oracles.hosts.base import Host
from oracles.hosts.claude import host as claude

HOSTS: tuple[Host, ...] = (claude,)
DEFAULT = HOSTS[0]


def caller(env: Mapping[str, str]) -> Caller:
    callers = [host.caller(env) for host in HOSTS]
    running = next((found for found in callers if found.is_agent), callers[0])
    # An agent can edit the settings of any host, not only of its own.
    settings = tuple(files for found in callers for files in found.host_settings)
    return replace(running, host_settings=settings)


def agent_caller(env: Mapping[str, str]) -> Caller:
    """Describe a run that gets no more trust than a hook, whoever started it."""
    return replace(caller(env), is_agent=True)
