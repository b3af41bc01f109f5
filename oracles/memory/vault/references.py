"""Find the tickets and pages that a text cites, and write a stub for each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import unquote_plus

from oracles.documents import doc_types, frontmatter, rule_codes
from oracles.leaks.mask import MASK, mask
from oracles.memory.vault.store import Vault
from oracles.state.cache import digest

# One letter and digits make a line range or a date, as in `L12-15` and `Q1-2026`.
_KEY = re.compile(r"(?<![\w-])(?![A-Z]\d+-)[A-Z][A-Z0-9]{1,9}-[1-9]\d{0,6}(?![^\W_]|\.\d|-\d+\b)")
_NOT_TICKETS = frozenset(
    {"UTF", "UCS", "ISO", "IEC", "IEEE", "RFC", "PEP", "CVE", "CWE", "GHSA", "ECMA", "WCAG", "FIPS"}
    | {"SHA", "MD", "AES", "RSA", "CRC", "HMAC", "TLS", "HTTP", "BASE", "INT", "CP", "UTC", "GMT"}
    | {"GPT", "COVID", "BSD", "GPL", "LGPL", "AGPL", "MPL", "ES", "TOP", "PCI", "SOC", "RS", "FY"}
    | {"LATIN", "WINDOWS", "ASCII", "PKCS", "ERC", "EIP", "JSR", "JEP", "JDK", "ARM", "BCP", "EAN"}
    | {"SHA2", "SHA3", "RG", "BR", "ADR", "STEP", "PHASE"}
)
_LINK = re.compile(
    r"(?:\[(?P<title>[^\[\]\n]{1,120})\]\()?https?://(?:[^\s/@]{1,200}@)?"
    r"(?P<address>[\w.:-]{1,200}/[^\s?#<>()\[\]\"'`]{1,400})(?P<page>\?pageId=\d+)?"
)
_ISSUE = re.compile(r"[^/]+/(?P<project>.+?)(?:/-)?/(?:issues|pull|merge_requests)/(?P<number>\d+)")
_PAGE = re.compile(
    r"/(?:browse|issue|tickets?|wiki|pages|display|document)/|notion\.(?:so|site)/|sharepoint\.com/"
)
_MAX_CITATIONS = 20


@dataclass(frozen=True)
class Citation:
    key: str = ""
    link: str = ""
    title: str = ""


def within(text: str) -> list[Citation]:
    found = list(_links(text))
    linked = {citation.key for citation in found}
    # A password may look like a key. Most prompts have no key, so they skip the masking.
    bare = keys(_LINK.sub(" ", mask(text))) if keys(text) else []
    found += [Citation(key) for key in bare if key not in linked]
    return list(dict.fromkeys(found))[:_MAX_CITATIONS]


def keys(text: str) -> list[str]:
    found = dict.fromkeys(_KEY.findall(text))
    return [key for key in found if rule_codes.family(key) not in _NOT_TICKETS]


def _links(text: str) -> Iterator[Citation]:
    for match in _LINK.finditer(text):
        # Drop the user info and the query, which may hold credentials.
        address = match["address"].rstrip(".,;:!*")
        scheme = "https" if "https://" in match[0] else "http"
        link = f"{scheme}://{address}{match['page'] or ''}"
        issue = _ISSUE.match(address)
        key = f"{issue['project']}#{issue['number']}" if issue else next(iter(keys(address)), "")
        if (key or _PAGE.search(address)) and MASK not in mask(f"{link} {unquote_plus(link)}"):
            slug = unquote_plus(address.rstrip("/").rpartition("/")[2])
            words = re.sub(r"-?[0-9a-f]{32}$", "", slug).replace("-", " ")
            yield Citation(key, link, mask(match["title"] or key or words or address))


def stub_name(citation: Citation) -> str:
    """Return the stub's name as a wikilink spells it."""
    if citation.key.replace("-", "").isalnum():
        return citation.key
    if citation.key:
        return doc_types.slug(citation.key, 100)
    # Use the link, since each text may give the page a different title.
    words = doc_types.slug(unquote_plus(citation.link.rstrip("/").rpartition("/")[2]), 40)
    return f"{words or 'page'}-{digest(citation.link)[:6]}"


def write_stub(citation: Citation, vault: Vault) -> None:
    """Create the stub, or add a link to one that had only a key. Leave an edited stub alone."""
    replaceable = ("", _text(Citation(citation.key)))
    file = vault.folder / "stubs" / f"{stub_name(citation)}.md"
    vault.update(file, lambda old: _text(citation) if old.text in replaceable else old.text)


def _text(citation: Citation) -> str:
    title = " ".join((citation.title or citation.key).split())
    fields: dict[str, object] = {"type": "stub", "title": title}
    if citation.link:
        fields["link"] = citation.link
    if citation.key:
        fields["keys"] = [citation.key]
    where = " ".join(filter(None, [citation.key, citation.link]))
    return f"{frontmatter.render(fields)}\n# {title}\n\nRead it at its source: {where}\n"
