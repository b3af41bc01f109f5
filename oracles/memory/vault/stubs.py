"""A note for each cited ticket or page. It only points there, since a copy would go stale."""

from functools import partial
from urllib.parse import unquote_plus

from oracles.documents import creation, frontmatter
from oracles.documents.document import Document
from oracles.memory.vault.references import Citation
from oracles.memory.vault.store import Vault
from oracles.state.cache import digest


def name(citation: Citation) -> str:
    """As a wikilink has it."""
    if citation.key.replace("-", "").isalnum():
        return citation.key
    if citation.key:
        return creation.slug(citation.key, 100)
    # Not by its title, which each text may give differently.
    words = creation.slug(unquote_plus(citation.link.rstrip("/").rpartition("/")[2]), 40)
    return f"{words or 'page'}-{digest(citation.link)[:6]}"


def keep(citation: Citation, vault: Vault) -> None:
    vault.update(vault.folder / "stubs" / f"{name(citation)}.md", partial(_completed, citation))


def _completed(citation: Citation, old: Document) -> str:
    """One that had only a key gains its link. One that anybody has touched stays."""
    return _text(citation) if old.text in ("", _text(Citation(citation.key))) else old.text


def _text(citation: Citation) -> str:
    title = " ".join((citation.title or citation.key).split())
    fields: dict[str, object] = {"type": "stub", "title": title}
    fields |= {"link": citation.link} if citation.link else {}
    fields |= {"keys": [citation.key]} if citation.key else {}
    where = " ".join(filter(None, [citation.key, citation.link]))
    return f"{frontmatter.render(fields)}\n# {title}\n\nRead it at its source: {where}\n"
