"""Finds credentials by the syntax that carries them: URLs, headers, command lines and logins."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

from oracles.leaks.secrets.entropy import looks_random
from oracles.leaks.secrets.evidence import Candidate, Evidence, rate_password, rate_token


@dataclass(frozen=True)
class _Syntax:
    rule: str
    kind: str
    openings: tuple[str, ...]
    """Literal texts. A pattern that starts with one is found much faster than a choice of them."""
    rest: str
    is_password: bool = True
    requires: str = ""
    """A later literal to look for first, when the opening is too common to be a useful filter."""


_password = partial(_Syntax, "password", "password")
_url_password = partial(_Syntax, "url-password", "password in a URL")
_url_token = partial(_Syntax, "url-password", is_password=False)
_signing_key = partial(_Syntax, "generic-secret", "signing or encryption key", is_password=False)

_USER = r"""[^\s:/"'`]{0,100}+"""
_PASSWORD = r"""(?P<value>[^\s"'`\\]{6,200}+)"""
_QUOTED = r"""["'](?P<value>[^\s"']{6,200}+)["']"""
_OPTIONS = r"[^\n]{0,150}?"

_SYNTAXES = (
    _url_password(
        ("://",), rf"""{_USER}:(?P<value>[^\s/"'`\\]{{6,200}})@(?P<host>[\w.\[$%{{-]{{1,100}})"""
    ),
    _url_password(
        (":",), r"""(?P<value>[^\s:"'`]{6,100})@tcp\((?P<host>[\w.-]{0,100})""", requires="@tcp("
    ),
    # A key in base64, pasted with its slashes. Its padding tells it from a port and a path.
    _url_password(("://",), rf"{_USER}:(?P<value>[\w+/]{{20,200}}+==?)@(?P<host>[\w.-]{{1,100}})"),
    _url_password((":thin:",), r"\w+/(?P<value>[^\s@]{6,100})@"),
    _url_token(
        "token in a URL",
        ("://",),
        r"(?P<value>\w{20,200}+)(?::x-oauth-basic)?@(?:git|bitbucket|dev\.azure)",
    ),
    _url_token("signature in a URL", ("&sig=",), r"(?P<value>[\w%+/=]{40,120}+)"),
    _signing_key(
        ("jwt.sign(", "jwt.verify(", "jwt.encode(", "jwt.decode(", "createHmac("),
        rf"(?:\{{[^{{}}]{{0,200}}+\}}|[^,()\n]{{1,100}}+),\s{{0,40}}{_QUOTED}",
    ),
    _signing_key(
        ("Fernet(", "hmac.new(", "AES.new(", "cookieParser(", "from_secret("), rf"b?{_QUOTED}"
    ),
    _Syntax(
        "authorization-header",
        "credential in an Authorization header",
        ("Bearer ", "Bearer%20", "bearer ", "Basic ", "Token ", "ApiKey ", "SSWS "),
        r"(?P<value>[\w.~+/|-]{16,2000}+={0,2})",
        is_password=False,
    ),
    _password(("curl",), rf"""(?s:.{{0,300}}?) (?:-u ?|--user[ =])["']?{_USER}:{_PASSWORD}"""),
    _password(
        ("mysql", "mariadb", "sshpass", "docker login", "az login"),
        rf"""{_OPTIONS} -p ?["']?{_PASSWORD}""",
    ),
    _password(("redis-cli",), rf"""{_OPTIONS} -a ["']?{_PASSWORD}"""),
    _password(("IDENTIFIED BY ", "identified by ", "ConvertTo-SecureString "), _QUOTED),
    _password(
        ("echo ",),
        r"""(?:-n )?["']?(?:\w{1,32}:)?(?P<value>[^\s"'|]{6,200}+)["']? ?\|"""
        rf"{_OPTIONS}(?:chpasswd|--password-stdin|--with-token|sudo -S)",
    ),
    _password(("new Sequelize(",), rf"(?:[^,()]{{1,100}}+,\s{{0,40}}){{2}}{_QUOTED}"),
    _password(
        ("login(", "Auth(", "auth=(", "auth = (", "Credential(", "Credentials(", "getConnection("),
        rf"(?:[^,()\n]{{1,150}}+,\s{{0,40}}){{1,2}}{_QUOTED}\s{{0,40}}\)",
    ),
)
_RESERVED_HOST = re.compile(
    r"(?:^|\.)(?:example(?:\.(?:com|org|net))?|test|invalid|localhost|127\.0\.0\.1)$"
)


def detect(text: str) -> Iterator[Candidate]:
    for syntax in _SYNTAXES:
        for opening in syntax.openings:
            if (syntax.requires or opening) not in text:
                continue
            for match in re.finditer(re.escape(opening) + syntax.rest, text, re.ASCII):
                if evidence := _rate(match, syntax):
                    yield Candidate(syntax.rule, syntax.kind, *match.span("value"), evidence)


def _rate(match: re.Match[str], syntax: _Syntax) -> Evidence | None:
    evidence = rate_password(match["value"]) if syntax.is_password else rate_token(match["value"])
    host = match.groupdict().get("host", "")
    if _RESERVED_HOST.search(host):
        return Evidence.DOUBTFUL if evidence is Evidence.LIKELY else None
    # Next to a real host name, even a short password is likely to be real.
    if evidence and "." in host and looks_random(match["value"]):
        return Evidence.LIKELY
    return evidence
