"""Finds e-mail addresses that belong to an individual, and those that sign an author's work."""

import re
from collections.abc import Iterator
from itertools import takewhile
from pathlib import PurePosixPath

from oracles.leaks.pii.labels import Candidate, Kind
from oracles.leaks.words import word_set

_LONGEST_LOCAL_PART = 64

# An address is read outwards from its `@`: a search for the local part is quadratic on base64.
_DOMAIN = re.compile(r"@((?:[A-Za-z0-9-]{1,63}\.){1,5}[A-Za-z]{2,24})(?![\w(@-])")
_LOCAL_PART_REVERSED = re.compile(r"[\w+-](?:[\w.+-]|(?<=[^\W\d])'(?=[oOdD]\b))*")
# What precedes the `@` is then a URL's user or password, or the end of a template.
_NOT_AN_ADDRESS = re.compile(r"(?://[^\s/@\"',?]*|[%$}*\\])\Z")
_REMOTE_PATH = re.compile(r":[\w~/]")

_CONSUMER_DOMAIN = re.compile(
    r"""
    (?:gmail|googlemail|hotmail|outlook|live|msn|yahoo|ymail|rocketmail|aol|gmx|yandex|protonmail
       |icloud|fastmail|tutanota|zoho|zohomail)\.(?:com?\.)?[a-z]{2,3}
    | (?:me|mac|mail|hey|qq|163|126|sina|foxmail|naver|rediffmail|btinternet|sky|ntlworld|rogers
       |bigpond|tuta|hushmail|juno)\.com
    | (?:orange|wanadoo|free|sfr|neuf|bbox|laposte|numericable|aliceadsl|club-internet|noos
       |cegetel|voila|caramail)\.(?:fr|net)
    | (?:comcast|verizon|att|sbcglobal|bellsouth|cox|charter|earthlink|optonline|daum|hanmail
       |ukr|virginmedia|talktalk)\.net
    | (?:web|t-online|freenet|posteo|arcor)\.de
    | (?:libero|virgilio|tiscali|alice)\.it
    | (?:mail|bk|list|inbox|rambler|ya)\.ru
    | (?:wp|o2|onet|interia)\.pl
    | (?:proton|pm)\.me | (?:skynet|telenet)\.be | (?:videotron|sympatico|shaw)\.ca
    | bluewin\.ch | seznam\.cz | mailbox\.org | ziggo\.nl | sapo\.pt | (?:uol|bol|terra)\.com\.br
    """,
    re.VERBOSE,
)
_GENERIC_DOMAIN = re.compile(
    r"""
    (?:^|[.-])(?:examples?|exemple|test|invalid|localhost|local|localdomain|internal|noreply|sample
       |acme|foo|bar|domain|domaine|company|entreprise|(?:my|your|some)-?(?:company|domain|site|org)
       |email|contoso|gserviceaccount|openssh|libssh)(?:\.|$)
    | \.(?:png|jpe?g|gif|svg|webp|js|ts|css|json|py|md|html|txt|service|tld)$
    """,
    re.VERBOSE,
)

# A local part made of nothing but these words names a role or stands for any name.
_GENERIC_WORDS = word_set("""
    a abc abuse account accounts address admin adresse alert alerts alice an another api app b bar
    baz billing bob bot c changeme ci company compte contact customer demo dev do doe dot dummy e
    email example exemple fake first firstname foo foobar from git gmail hello help here id info
    j jane janedoe jdoe joe john johndoe last lastname list login mail mailer me mon monemail my
    myaccount myemail myname myuser name new no nobody nom noreply not notification notifications
    old one other person placeholder postmaster prenom prénom qux real receiver recipient reply root
    sales sample security sender service smtp some somebody someone something support surname team
    test tester testing testuser the to ton two user username utilisateur valid votre webmaster
    world x xx xxx xxxx xxxxx xyz y you your youraccount youraddress youremail yourname yourusername
""")
# Beside any other word, these suggest the mailbox that a small project keeps at a free provider.
_ROLES = word_set("""
    alerts billing bot dummy example fake helpdesk mailer newsletter noreply notifications reply
    sales sample support team your votre
""")
# Placeholder names that real people also have.
_STOCK_NAMES = frozenset(
    {"johnsmith", "janesmith", "jeandupont", "maxmustermann", "mariorossi", "joebloggs"}
)
_WORD = re.compile(r"[^\W\d_]+")
_FIRST_AND_LAST_NAME = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?\.[^\W\d_]{2,}(?:-[^\W\d_]+)?\d{0,4}")

_REACH = 200
_REACH_OF_LISTS = 1500

_SIGNED_FILES = re.compile(
    r"""
    (?:authors?|contributors?|maintainers?|credits|thanks|owners|codeowners|licen[cs]e[\w-]*|copying
       |copyright|notice|changelog|changes|history|news|security|code[_-]of[_-]conduct|governance
       |humans|third[_-]party[\w-]*)(?:\.(?:md|rst|txt|adoc))?
    | \.mailmap | \.all-contributorsrc | \.zenodo\.json | citation\.cff | pkg-info | metadata
    | package\.json | composer\.json | bower\.json | pyproject\.toml | setup\.(?:py|cfg)
    | cargo\.toml(?:\.orig)? | pom\.xml | chart\.yaml | description | pkgbuild
    | .*\.(?:po|pot|gemspec|podspec|cabal|nuspec)
    """,
    re.VERBOSE,
)
_SIGNATURE = re.compile(
    r"""
    (?<![a-z])(?:(?:module|code|section)?authors?|auteurs?|maintainers?|mainteneurs?|contributors?
       |translators?|copyright(?:ed)?|credits|thanks|committer|packager)(?![a-z])
    | (?:signed-off|authored|reviewed|acked|reported|tested|suggested)-by
    | (?:written|created|contributed|maintained|developed|modified|ported|patch|adapted)\ by
    | (?:code|version|implementation|work|implemented|inspired)\ by | filecopyrighttext | :contact:
    | (?:écrit|créé|développé)\ par | report\ (?:bugs|issues) | (?<![\w)])\(c\)\ ?\w | ©
    | __(?:email|contact)__
    """,
    re.VERBOSE,
)
_FILLED_FIELD = re.compile(r"""\b(?:credits|thanks|copyright)["']? ?[:=] ?\w+,""")
_SOMEONE_ELSE = re.compile(r"\b(?:customer|client|patient|user|utilisateur)\b", re.IGNORECASE)
_NAME_BEFORE = re.compile(r"<\Z|^\W*(?:[A-Z][\w.-]+ ){2,3}\(\Z")
_COMMENT_OPENERS = ("#", "//", "/*", "*", "--", ";", "<!--", "%")
# A line that only continues a list of people: `"name": "…",` or `- Some Name <…>`.
_LISTED_PERSON = re.compile(
    r"@|^\W*(?:name|e?mail|url|github)\b|^\W*$|^\W*(?:\d{4}|[A-Z]\w+ [A-Z])"
)


def candidates(text: str) -> Iterator[Candidate]:
    for match in _DOMAIN.finditer(text):
        start = _start_of_local_part(text, match.start())
        if start is None:
            continue
        mailbox = text[start : match.start()].lower().partition("+")[0]
        domain = match.group(1).lower()
        words = _WORD.findall(mailbox)
        if _is_generic(mailbox, words):
            continue
        if _CONSUMER_DOMAIN.fullmatch(domain):
            blocks = "".join(words) not in _STOCK_NAMES and _ROLES.isdisjoint(words)
            yield Candidate(Kind.EMAIL, start, match.end(), blocks=blocks)
        elif _is_work_address(mailbox, domain) and not _REMOTE_PATH.match(text, match.end()):
            is_named = _FIRST_AND_LAST_NAME.fullmatch(mailbox) is not None
            yield Candidate(Kind.EMAIL, start, match.end(), needs_label=not is_named, blocks=False)


def _start_of_local_part(text: str, at: int) -> int | None:
    before = text[max(0, at - _LONGEST_LOCAL_PART - 1) : at]
    match = _LOCAL_PART_REVERSED.match(before[::-1])
    if match is None or match.end() > _LONGEST_LOCAL_PART:
        return None
    start = at - len(match.group().rstrip(".+-"))
    if start == at or _NOT_AN_ADDRESS.search(text, max(0, start - _LONGEST_LOCAL_PART), start):
        return None
    return start


def _is_generic(mailbox: str, words: list[str]) -> bool:
    if not words:
        # Some providers' mailboxes are all digits.
        return len(mailbox) < 7 or mailbox.startswith("123")
    return _GENERIC_WORDS.issuperset(words) or len(mailbox) < 4


def _is_work_address(mailbox: str, domain: str) -> bool:
    return (
        not mailbox.startswith(("self.", "this."))
        and not mailbox.endswith((".com", ".org", ".net"))
        and not _GENERIC_DOMAIN.search(domain)
    )


def is_credits_file(path: str) -> bool:
    """Check whether the file is a list of authors or a package's manifest."""
    return _SIGNED_FILES.fullmatch(PurePosixPath(path).name.lower()) is not None


def is_signature(text: str, start: int) -> bool:
    """Check whether the address that begins at `start` is an author's."""
    *above, line = text[max(0, start - _REACH_OF_LISTS) : start].split("\n")
    # In `{"credits": 10, "email": …}` the address has a field of its own.
    if _has_signature(_FILLED_FIELD.sub("", line[-_REACH:])):
        return True
    if _is_comment(line):
        paragraph = takewhile(_is_comment, reversed(above))
        is_bare_name = _NAME_BEFORE.search(line) and not _SOMEONE_ELSE.search(line)
        if is_bare_name or any(map(_has_signature, paragraph)):
            return True
    if not _LISTED_PERSON.search(line) and not line.endswith("<"):
        return False
    for earlier in reversed(above):
        if not earlier.strip():
            return False
        if _has_signature(earlier[-_REACH:]):
            return True
        if not _LISTED_PERSON.search(earlier):
            return False
    return False


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(_COMMENT_OPENERS)


def _has_signature(line: str) -> bool:
    return _SIGNATURE.search(line.lower()) is not None
