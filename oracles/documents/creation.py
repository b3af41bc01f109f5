"""Where a new document goes. It never takes the place of another."""

from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.documents.markdown import folded
from oracles.system import files

_LONGEST_NAME = 60


def slug(text: str, longest: int) -> str:
    return folded(text).replace(" ", "-")[:longest].strip("-")


def file_name(title: str) -> str:
    name = slug(title, _LONGEST_NAME)
    if not name:
        raise OraclesError("the title needs a letter or a digit")
    return f"{name}.md"


def create(file: Path, text: str) -> None:
    if file.exists() or file.is_symlink():
        raise OraclesError(f"{file} exists already, and was left as it is")
    files.make_parents(file)
    files.replace(file, text.encode(errors="replace"), expected=None)
