"""Names a new document's file after its title."""

from oracles.core.errors import OraclesError
from oracles.documents.markdown import folded

_MAX_NAME_CHARS = 60


def slug(text: str, longest: int) -> str:
    return folded(text).replace(" ", "-")[:longest].strip("-")


def for_title(title: str) -> str:
    name = slug(title, _MAX_NAME_CHARS)
    if not name:
        raise OraclesError("the title needs a letter or a digit")
    return f"{name}.md"
