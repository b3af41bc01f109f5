"""Check a source's table, and open its client with the token that the table names."""

import re
from collections.abc import Callable, Mapping

from oracles.config.settings import SourceSettings
from oracles.core.errors import OraclesError
from oracles.memory.sources.client import Client

_ADDRESS = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d{1,5})?(?:/[^?#\s]*)?")


def connect(
    source: SourceSettings, env: Mapping[str, str], on_wait: Callable[[float], None]
) -> Client:
    # `url` has no default: a token for a server of the user's own would go to the vendor.
    for key in ("service", "url", "scope"):
        if not getattr(source, key):
            raise OraclesError(f'[source.{source.name}] in your user config needs "{key}"')
    if not _ADDRESS.fullmatch(source.url):
        raise OraclesError('`url` must be as "https://HOST/PATH", with no user, password or query')
    return Client(source.url, _token(source.token_env, env) if source.token_env else "", on_wait)


def _token(variable: str, env: Mapping[str, str]) -> str:
    token = env.get(variable, "").strip()
    if not token:
        # The token itself may have been written in place of a name.
        if not re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)*", variable):
            raise OraclesError("`token_env` must be the name of a variable that is set")
        raise OraclesError(f"the variable {variable}, which `token_env` names, is not set")
    if not re.fullmatch(r"[!-~]+", token):
        raise OraclesError(f"the variable {variable} has characters that no token has")
    return token
