"""Finds credentials by the syntax that carries them: URLs, headers, command lines and logins."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from oracles.leaks.secrets.candidate import Candidate, Evidence
from oracles.leaks.secrets.entropy import looks_random
from oracles.leaks.secrets.values import judge_password, judge_token


@dataclass(frozen=True)
class _Carrier:
    rule: str
    kind: str
    openings: tuple[str, ...]
    """Literal texts. A pattern that starts with one is found much faster than a choice of them."""
    rest: str
    is_password: bool = True
    requires: str = ""
    """A literal further on, for an opening that is too common to search for in every text."""


_USER = r"""[^\s:/"'`]{0,100}+"""
_PASSWORD = r"""(?P<value>[^\s"'`\\]{6,200}+)"""
_QUOTED = r"""["'](?P<value>[^\s"']{6,200}+)["']"""
_OPTIONS = r"[^\n]{0,150}?"

_CARRIERS = (
    _Carrier(
        "url-password",
        "password in a URL",
        ("://",),
        rf"""{_USER}:(?P<value>[^\s/"'`\\]{{6,200}})@(?P<host>[\w.\[$%{{-]{{1,100}})""",
    ),
    _Carrier(
        "url-password",
        "password in a URL",
        (":",),
        r"""(?P<value>[^\s:"'`]{6,100})@tcp\((?P<host>[\w.-]{0,100})""",
        requires="@tcp(",
    ),
    _Carrier(
        "url-password",
        "password in a URL",
        ("://",),
        # A key in base64, pasted with its slashes. Its padding tells it from a port and a path.
        rf"{_USER}:(?P<value>[\w+/]{{20,200}}+==?)@(?P<host>[\w.-]{{1,100}})",
    ),
    _Carrier("url-password", "password in a URL", (":thin:",), r"\w+/(?P<value>[^\s@]{6,100})@"),
    _Carrier(
        "url-password",
        "token in a URL",
        ("://",),
        r"(?P<value>\w{20,200}+)(?::x-oauth-basic)?@(?:git|bitbucket|dev\.azure)",
        is_password=False,
    ),
    _Carrier(
        "url-password",
        "signature in a URL",
        ("&sig=",),
        r"(?P<value>[\w%+/=]{40,120}+)",
        is_password=False,
    ),
    _Carrier(
        "generic-secret",
        "signing or encryption key",
        ("jwt.sign(", "jwt.verify(", "jwt.encode(", "jwt.decode(", "createHmac("),
        rf"(?:\{{[^{{}}]{{0,200}}+\}}|[^,()\n]{{1,100}}+),\s{{0,40}}{_QUOTED}",
        is_password=False,
    ),
    _Carrier(
        "generic-secret",
        "signing or encryption key",
        ("Fernet(", "hmac.new(", "AES.new(", "cookieParser(", "from_secret("),
        rf"b?{_QUOTED}",
        is_password=False,
    ),
    _Carrier(
        "authorization-header",
        "credential in an Authorization header",
        ("Bearer ", "Bearer%20", "bearer ", "Basic ", "Token ", "ApiKey ", "SSWS "),
        r"(?P<value>[\w.~+/|-]{16,2000}+={0,2})",
        is_password=False,
    ),
    _Carrier(
        "password",
        "password",
        ("curl",),
        rf"""(?s:.{{0,300}}?) (?:-u ?|--user[ =])["']?{_USER}:{_PASSWORD}""",
    ),
    _Carrier(
        "password",
        "password",
        ("mysql", "mariadb", "sshpass", "docker login", "az login"),
        rf"""{_OPTIONS} -p ?["']?{_PASSWORD}""",
    ),
    _Carrier("password", "password", ("redis-cli",), rf"""{_OPTIONS} -a ["']?{_PASSWORD}"""),
    _Carrier(
        "password",
        "password",
        ("IDENTIFIED BY ", "identified by ", "ConvertTo-SecureString "),
        _QUOTED,
    ),
    _Carrier(
        "password",
        "password",
        ("echo ",),
        r"""(?:-n )?["']?(?:\w{1,32}:)?(?P<value>[^\s"'|]{6,200}+)["']? ?\|"""
        rf"{_OPTIONS}(?:chpasswd|--password-stdin|--with-token|sudo -S)",
    ),
    _Carrier(
        "password",
        "password",
        ("new Sequelize(",),
        rf"(?:[^,()]{{1,100}}+,\s{{0,40}}){{2}}{_QUOTED}",
    ),
    _Carrier(
        "password",
        "password",
        ("login(", "Auth(", "auth=(", "auth = (", "Credential(", "Credentials(", "getConnection("),
        rf"(?:[^,()\n]{{1,150}}+,\s{{0,40}}){{1,2}}{_QUOTED}\s{{0,40}}\)",
    ),
)
_RESERVED_HOST = re.compile(
    r"(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid|localhost|127\.0\.0\.1)$"
)


def detect(text: str) -> Iterator[Candidate]:
    for carrier in _CARRIERS:
        for match in _matches(text, carrier):
            if evidence := _judge(match, carrier):
                yield Candidate(carrier.rule, carrier.kind, *match.span("value"), evidence)


def _matches(text: str, carrier: _Carrier) -> Iterator[re.Match[str]]:
    for opening in carrier.openings:
        if (carrier.requires or opening) in text:
            yield from _compile(re.escape(opening) + carrier.rest).finditer(text)


def _judge(match: re.Match[str], carrier: _Carrier) -> Evidence | None:
    judge = judge_password if carrier.is_password else judge_token
    evidence = judge(match["value"])
    host = match.groupdict().get("host", "")
    if _RESERVED_HOST.search(host):
        return Evidence.DOUBTFUL if evidence is Evidence.LIKELY else None
    # Beside the name of a real machine, even a short password opens something.
    if evidence and "." in host and looks_random(match["value"]):
        return Evidence.LIKELY
    return evidence


@cache
def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
