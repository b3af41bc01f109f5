"""Finds credentials by the syntax that carries them: URLs, headers, command lines and logins."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from oracles.leaks.secrets.candidate import Candidate, Evidence
from oracles.leaks.secrets.values import judge_password, judge_token


@dataclass(frozen=True)
class _Carrier:
    rule: str
    kind: str
    anchors: tuple[str, ...]
    pattern: str
    is_password: bool = True


_USER = r"""[^\s:/"'`]{0,100}+"""
_PASSWORD = r"""(?P<value>[^\s"'`\\]{6,200}+)"""
_QUOTED = r"""["'](?P<value>[^\s"']{6,200}+)["']"""

_CARRIERS = (
    _Carrier(
        "url-password",
        "password in a URL",
        ("://",),
        rf"""://{_USER}:(?P<value>[^\s/"'`\\]{{6,200}})@(?P<host>[\w.\[$%{{-]{{1,100}})""",
    ),
    _Carrier(
        "url-password",
        "password in a URL",
        ("@tcp(",),
        r""":(?P<value>[^\s:"'`]{6,100})@tcp\((?P<host>[\w.-]{0,100})""",
    ),
    _Carrier(
        "authorization-header",
        "credential in an Authorization header",
        ("Bearer", "bearer ", "Basic ", "Token ", "token ", "ApiKey "),
        r"(?:[Bb]earer|Basic|(?<=[\"'`:] |.[\"'`])(?:[Tt]oken|ApiKey))(?: |%20)"
        r"(?P<value>[\w.~+/|-]{16,2000}+={0,2})",
        is_password=False,
    ),
    _Carrier(
        "password",
        "password",
        ("curl ",),
        rf""" (?:-u ?|--user[ =])["']?{_USER}:{_PASSWORD}""",
    ),
    _Carrier(
        "password",
        "password",
        ("mysql", "mariadb", "sshpass", "docker login", "redis-cli"),
        r"(?:mysql|mariadb|sshpass|docker login|redis-cli(?=[^\n]{0,100} -a ))"
        rf"""[^\n]{{0,150}}? -[pa] ?["']?(?!\d+\s){_PASSWORD}""",
    ),
    _Carrier(
        "password",
        "password",
        ("IDENTIFIED BY", "identified by"),
        rf"(?:IDENTIFIED BY|identified by) {_QUOTED}",
    ),
    _Carrier(
        "password",
        "password",
        ("login(", "Auth(", "auth=(", "auth = (", "Credential(", "Credentials(", "Connection("),
        r"(?:login|Auth|auth ?= ?|Credentials?|getConnection)\("
        rf"(?:[^,()\n]{{1,150}}+,\s{{0,40}}){{1,2}}{_QUOTED}\s{{0,40}}\)",
    ),
)
_RESERVED_HOST = re.compile(
    r"(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid|localhost|127\.0\.0\.1)$"
)


def detect(text: str) -> Iterator[Candidate]:
    for carrier in _CARRIERS:
        if any(anchor in text for anchor in carrier.anchors):
            for match in _compile(carrier.pattern).finditer(text):
                if evidence := _judge(match, carrier):
                    yield Candidate(carrier.rule, carrier.kind, *match.span("value"), evidence)


def _judge(match: re.Match[str], carrier: _Carrier) -> Evidence | None:
    judge = judge_password if carrier.is_password else judge_token
    evidence = judge(match["value"])
    if _RESERVED_HOST.search(match.groupdict().get("host", "")):
        return Evidence.DOUBTFUL if evidence is Evidence.LIKELY else None
    return evidence


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
