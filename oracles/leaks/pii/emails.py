"""Finds e-mail addresses that seem to belong to an individual."""

import re
from collections.abc import Iterator

from oracles.leaks.pii.candidate import Candidate, Kind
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
