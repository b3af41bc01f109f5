"""Builds a temporary folder of texts, for a tool that only reads files."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from oracles.core.errors import OutOfTimeError
from oracles.system.deadline import Deadline


@contextmanager
def create(texts: Mapping[str, str], parent: str | None, deadline: Deadline) -> Iterator[Path]:
    """Yield a new folder with a file for each path in `texts`, and remove it afterwards."""
    with tempfile.TemporaryDirectory(prefix="oracles-", dir=parent) as name:
        folder = Path(name).resolve()
        for path, text in texts.items():
            if not deadline.remaining:
                raise OutOfTimeError("the files were not copied in time")
            write(folder / path, text)
        yield folder


def write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())
