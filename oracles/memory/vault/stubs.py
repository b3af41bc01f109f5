"""A note for each cited ticket or page. It only points there, since a copy would go stale."""

from functools import partial

from oracles.memory import creation, frontmatter
from oracles.memory.document import Document
from oracles.memory.vault.citations import Citation
from oracles.memory.vault.store import Vault
from oracles.state.cache import digest


def keep(citation: Citation, vault: Vault) -> str:
    """Returns its name, for a wikilink."""
    if citation.key and citation.key.replace("-", "").isalnum():
        name = citation.key
    elif citation.key:
        name = creation.file_name(citation.key).removesuffix(".md")
    else:
        name = f"page-{digest(citation.link)[:8]}"
    vault.update(vault.folder / "stubs" / f"{name}.md", partial(_completed, citation))
    return name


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
