"""Find the tickets and pages that a text cites, and write a stub for each."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_plus

from oracles.documents import file_names, frontmatter, rule_codes
from oracles.documents.document import Document
from oracles.documents.templates import obsidian_root
from oracles.leaks.mask import MASK, mask
from oracles.memory.vault import merging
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
_ISSUE = re.compile(
    r"[^/]+/(?P<project>.+?)(?:/-)?"
    r"/(?P<kind>issues|work_items|pulls?|merge_requests|pull-requests)/(?P<number>\d+)"
)
_FORGE_KEY = re.compile(
    r"(?:(?<![\w/.-])((?:[\w.-]+/)+[\w-]+)|\b(?i:issue|pr|mr)|(?<![\w&#!])(?<![^\d]/))"
    r"([#!])([1-9]\d{0,6})(?![-.]?\w)"
)
_MERGE_REQUEST = re.compile(r"\b(?:MR ?|(?i:merge request) )[#!]?(?=[1-9])")
"""GitLab numbers these apart from its issues, so "MR #12" is `!12`."""
_OTHER_NUMBERS = re.compile(
    r"(?s:```.*?```)|#\d+ +0x"
    r"|\b(?:step|item|option|point|rule|attempt|colou?r|background|fill|stroke|solid)\W{1,3}#\d+",
    re.IGNORECASE,
)
"""Code, stack frames, places in a list and colours."""
_BRANCH = re.compile(
    r"(?:^|/)(?:(?:issues?|ticket|bug|fix|feat(?:ure)?|gh|pr|worktree)[-_]?|#)*"
    r"([1-9]\d{0,6})(?:$|[-_/](?!\d\d?\b))"
)
_VERSION_BRANCHES = ("release", "stable", "support", "version")
_REMOTE = re.compile(
    r"(?:(?P<web>https?)://|\w+://)?(?:[^/]*@)?(?P<host>[\w-]+(?:\.[\w-]+)+)(?P<port>:\d+(?=/))?"
    r"[:/](?P<project>\w[\w./-]*?)(?:\.git)?/?"
)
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
    """Find a tracker's keys, as `SHOP-12`, and a forge's, as `#102`, `!201` or `team/app#102`."""
    found = [key for key in _KEY.findall(text) if rule_codes.family(key) not in _NOT_TICKETS]
    prose = _OTHER_NUMBERS.sub(" ", _MERGE_REQUEST.sub(" !", text))
    found += map("".join, _FORGE_KEY.findall(prose))
    return list(dict.fromkeys(found))


def branch_keys(branch: str) -> list[str]:
    """Find the tickets in a branch's name. A forge names an issue's branch as `102-mail-retry`."""
    numbers = [] if branch.startswith(_VERSION_BRANCHES) else _BRANCH.findall(branch)
    return keys(branch) or [f"#{number}" for number in numbers[:1]]


def completed(citations: list[Citation], vault: Vault) -> list[Citation]:
    """Give each bare key of a forge the project and the link that the remote `origin` implies."""
    git = vault.library.git
    if git and any(_FORGE_KEY.fullmatch(citation.key) for citation in citations):
        remote = git.config("remote.origin.url")
        citations = [_on_forge(citation, remote) for citation in citations]
    return list(dict.fromkeys(citations))


def _on_forge(citation: Citation, remote: str) -> Citation:
    key, forge = _FORGE_KEY.fullmatch(citation.key), _REMOTE.fullmatch(remote)
    if citation.link or not key or not forge:
        return citation
    project, sign, number = key[1] or forge["project"], key[2], key[3]
    # The port of an SSH address says nothing about the website.
    site = f"{forge['web'] or 'https'}://{forge['host']}{(forge['web'] and forge['port']) or ''}"
    page = "-/merge_requests" if sign == "!" else "issues"
    return Citation(f"{project}{sign}{number}", f"{site}/{project}/{page}/{number}")


def _links(text: str) -> Iterator[Citation]:
    for match in _LINK.finditer(text):
        # Drop the user info and the query, which may hold credentials.
        address = match["address"].rstrip(".,;:!*")
        scheme = "https" if "https://" in match[0] else "http"
        link = f"{scheme}://{address}{match['page'] or ''}"
        key = next(iter(keys(address)), "")
        if issue := _ISSUE.match(address):
            sign = "!" if issue["kind"].endswith("requests") else "#"
            key = f"{issue['project']}{sign}{issue['number']}"
        if (key or _PAGE.search(address)) and MASK not in mask(f"{link} {unquote_plus(link)}"):
            slug = unquote_plus(address.rstrip("/").rpartition("/")[2])
            words = re.sub(r"-?[0-9a-f]{32}$", "", slug).replace("-", " ")
            yield Citation(key, link, mask(match["title"] or key or words or address))


def wikilink(citation: Citation) -> str:
    """Link to the stub, and add a key that cannot be a file's name."""
    name = _stub_name(citation)
    return f"[[{name}]]" if citation.key in ("", name) else f"[[{name}]] ({citation.key})"


def _stub_name(citation: Citation) -> str:
    if citation.key.replace("-", "").isalnum():
        return citation.key
    if citation.key:
        # Issues and merge requests are numbered apart.
        return file_names.slug(re.sub("^#", "issue ", citation.key).replace("!", " mr "), 100)
    # Use the link, since each text may give the page a different title.
    words = file_names.slug(unquote_plus(citation.link.rstrip("/").rpartition("/")[2]), 40)
    return f"{words or 'page'}-{digest(citation.link)[:6]}"


def write_stubs(citations: list[Citation], vault: Vault) -> None:
    """Write a stub for each citation, unless a note has its name: a link leads to that note."""
    if not citations:
        return
    library, lasting = vault.library, vault.lasting()
    notes = (*library.markdown, *library.under(obsidian_root(lasting.folder) or lasting.folder))
    taken = {os.path.basename(path).casefold() for path in notes if "/stubs/" not in f"/{path}"}
    for citation in citations:
        name = f"{_stub_name(citation)}.md"
        file = lasting.folder / "stubs" / name
        if name.casefold() in taken:
            _withdraw_stub(file, lasting)
        # An untracked twin in the main checkout would make git refuse to merge the branch.
        elif not (vault.is_copy and (vault.folder / "stubs" / name).exists()):
            _write_stub(citation, file, lasting)


def _write_stub(citation: Citation, file: Path, vault: Vault) -> None:
    """Create the stub, or add a link to one that had only a key. Leave an edited stub alone."""
    replaceable, text = ("", stub_text(Citation(citation.key))), stub_text(citation)

    def revised(old: Document) -> str:
        if not old.text and file.parent.parent.exists():
            merging.add_attributes(vault.folder)  # A vault from version 0.1.0 has none.
        return text if old.text in replaceable else old.text

    vault.update(file, revised)


def _withdraw_stub(file: Path, vault: Vault) -> None:
    """Remove a stub whose name the user has given to a note since, unless it was edited."""
    with vault.locked():
        stub = vault.read(file)
        if stub.text == stub_text(Citation(*map(stub.front.text, ("keys", "link", "title")))):
            file.unlink()


def stub_text(citation: Citation) -> str:
    title = " ".join((citation.title or citation.key).split())
    fields: dict[str, object] = {"type": "stub", "title": title}
    if citation.link:
        fields["link"] = citation.link
    if citation.key:
        fields["keys"] = [citation.key]
    where = " ".join(filter(None, [citation.key, citation.link]))
    return f"{frontmatter.render(fields)}\n# {title}\n\nRead it at its source: {where}\n"
