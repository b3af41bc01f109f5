"""Lists the hosts, and asks them who is calling."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from oracles.config.caller import Caller, HostSettings
from oracles.hosts import cursor
from oracles.hosts.base import AGENT_OPTION, Borrower, Host, Translator
from oracles.hosts.claude import host as claude
from oracles.hosts.codex import host as codex
from oracles.hosts.copilot import host as copilot
from oracles.hosts.gemini import host as gemini
from oracles.hosts.payload_fields import Fields
from oracles.system import executables

HOSTS: tuple[Host, ...] = (claude, codex, copilot, gemini)
DEFAULT = HOSTS[0]

_BY_OPTION = {AGENT_OPTION + host.KEY: host for host in HOSTS}
_BORROWERS: tuple[Borrower, ...] = (cursor, gemini, copilot, codex)


def named_in(args: Sequence[str]) -> Host | None:
    return next((_BY_OPTION[arg] for arg in args if arg in _BY_OPTION), None)


def sender(fields: Fields, env: Mapping[str, str]) -> Translator:
    """Go by the payload, since an agent that another one has started inherits its variables."""
    return next((host for host in _BORROWERS if host.recognises(fields, env)), DEFAULT)


def caller(env: Mapping[str, str]) -> Caller:
    callers = [host.caller(env) for host in HOSTS]
    running = next((found for found in callers if found.is_agent), callers[0])
    return replace(running, host_settings=_all_settings(running, callers))


def agent_caller(env: Mapping[str, str]) -> Caller:
    """Describe a run that gets no more trust than a hook, whoever started it."""
    return replace(caller(env), is_agent=True)


def hook_caller(host: Translator, env: Mapping[str, str]) -> Caller:
    return _hook_caller(host.KEY, tuple(env.items()))


@lru_cache(maxsize=8)
def _hook_caller(key: str, variables: tuple[tuple[str, str], ...]) -> Caller:
    env = dict(variables)
    running = next(host.caller(env) for host in (*HOSTS, *_BORROWERS) if key == host.KEY)
    settings = _all_settings(running, [host.caller(env) for host in HOSTS])
    return replace(running, is_agent=True, host=key, host_settings=settings)


def seen_without_hooks(root: Path, env: Mapping[str, str]) -> list[Host]:
    """List the agents that are on this machine, and whose work is not checked in `root`."""
    return [
        host
        for host in HOSTS
        if (executables.on_path(host.KEY, env) or host.user_folder(env).is_dir())
        and not host.installer().installation(root, env).has_hooks
    ]


def _all_settings(running: Caller, callers: Sequence[Caller]) -> tuple[HostSettings, ...]:
    """List every host's settings, since an agent can edit another's too.

    Reading them all around each command would be slow. The default host's are read under any
    agent, since others run them as well.
    """
    watched = (*callers[0].host_settings, *running.host_settings)
    settings = (files for found in callers for files in found.host_settings)
    return tuple(replace(files, is_watched=files in watched) for files in settings)
