"""Give each stub the title of what it cites. Nothing else of an item enters the vault."""

import re
from collections.abc import Iterator

from oracles.documents.document import Document
from oracles.memory.sources.base import Item
from oracles.memory.vault.references import Citation, stub_text
from oracles.memory.vault.store import Vault

_GENERATED = re.compile(r"# .*\n\n.*")
"""A stub's body as a hook writes it: the title, and one line that says where to read it."""


def untouched(vault: Vault) -> Iterator[tuple[str, Citation]]:
    """Yield the path of each stub whose title is ours to set, with what it cites."""
    for stub in vault.documents("stubs"):
        keys = stub.front.words("keys")
        is_ours = _GENERATED.fullmatch(stub.body) or stub.title in keys
        if stub.type == "stub" and is_ours and not stub.is_human_owned and not stub.front.error:
            yield stub.path, Citation(keys[0] if keys else "", stub.front.text("link"))


def write_title(path: str, item: Item, vault: Vault) -> bool:
    """Return whether the stub changed."""

    def titled(stub: Document) -> str:
        key, link = stub.front.text("keys"), stub.front.text("link")
        # An unedited stub stays one, so that it still gives way to a note of the user's.
        if stub.text == stub_text(Citation(key, link, stub.title)):
            return stub_text(Citation(key, link or item.link, item.title))
        text = stub.with_fields({"title": item.title, "link": link or item.link})
        return text.replace(f"\n# {stub.title}\n", f"\n# {item.title}\n", 1)

    if not item.title or vault.read(vault.library.root / path).title == item.title:
        return False
    vault.update(path, titled)
    return True
