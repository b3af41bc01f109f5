"""The vault's folder. Nothing is written there until `init` has marked it, and nothing outside."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.documents import doc_types
from oracles.documents.collection import VAULT_MARK, Library, walk
from oracles.documents.document import Document, is_markdown
from oracles.state.cache import Cache, digest
from oracles.system import files, locks
from oracles.system.deadline import Deadline

_FORMAT = 1
_LOCK_SECONDS = 10

_known: Cache[Document] = Cache(2_000_000, lambda each: 200 + len(each.text))


@dataclass(frozen=True)
class Vault:
    library: Library
    env: Mapping[str, str]

    @property
    def folder(self) -> Path:
        return self.library.vault

    def documents(self, folder: str) -> list[Document]:
        """In the order of their names."""
        return [self.read(file) for file in walk(self.folder / folder) if is_markdown(file.name)]

    def read(self, file: Path) -> Document:
        """One that cannot be read, or that leads out of the vault, is empty."""
        path, stamp = self.library.name(file), files.stamp(file, settled=True)

        def load() -> Document:
            return Document(path, files.text_or_empty(file) if self._holds(file) else "")

        # Every Stop reads all the notes, and their YAML is slow to parse.
        return _known.get(digest(str(file), path, stamp), load, Deadline()) if stamp else load()

    def add(self, name: str, text: str) -> str:
        """Under `name`, or the first free one like it. Returns its path."""
        wanted = self._inside(self.folder / name)
        with self._locked():
            file = _free(wanted)
            doc_types.create_file(file, text)
        return self.library.name(file)

    def update(self, path: str | Path, revise: Callable[[Document], str]) -> None:
        """A file that is not there is an empty document. Of two writers, each sees the other's."""
        with self._locked():
            self._revise(self._inside(self.library.root / path), revise)

    def move(self, path: str, name: str, revise: Callable[[Document], str]) -> str:
        """To `name`, or the first free one like it. Returns its new path."""
        file, wanted = self._inside(self.library.root / path), self._inside(self.folder / name)
        with self._locked():
            if not file.exists():
                raise OraclesError(f"{path} has just been moved or removed")
            target = _free(wanted)
            files.make_parents(target)
            self._revise(file, revise)
            try:
                file.rename(target)
            except OSError as error:
                raise OraclesError(f"{path} could not be moved: {error.strerror}") from error
        return self.library.name(target)

    def _revise(self, file: Path, revise: Callable[[Document], str]) -> None:
        old = self._content(file)
        text = revise(Document(self.library.name(file), old.text if old else ""))
        if old is None:
            doc_types.create_file(file, text)
        elif text != old.text:
            files.replace(file, old.encode_or_widen(text), expected=old.data)

    def _holds(self, file: Path) -> bool:
        return Path(os.path.realpath(file)).is_relative_to(self.folder)

    def _inside(self, file: Path) -> Path:
        if not self._holds(file):
            raise OraclesError(f"{file} leads out of the vault, so it was not written")
        return file

    def _content(self, file: Path) -> files.Content | None:
        try:
            return files.read(file)
        except files.UnreadableError as error:
            raise OraclesError(f"{file}: {error}") from error

    @contextmanager
    def _locked(self) -> Iterator[None]:
        name = f"vault-{digest(str(self.folder))}"
        with locks.one_of([name], self.env, Deadline().within(_LOCK_SECONDS)):
            yield


def find(library: Library, env: Mapping[str, str]) -> Vault | None:
    mark = library.vault / VAULT_MARK
    if not mark.exists():
        return None
    try:
        version = json.loads(files.text_or_empty(mark))["format"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        hint = "remove it and run `oracles memory init`"
        raise OraclesError(f"{mark} is damaged, so nothing is written there; {hint}") from error
    if version != _FORMAT:
        raise OraclesError(f"{library.vault} is from a later version of oracles; upgrade it")
    return Vault(library, env)


def require(library: Library, env: Mapping[str, str]) -> Vault:
    vault = find(library, env)
    if vault is None:
        hint = library.settings.trust_notice or "the user can make one with `oracles memory init`"
        raise OraclesError(f"this project has no vault, so nothing was written; {hint}")
    return vault


def initialise(library: Library) -> None:
    named = library.root / library.settings.memory.vault
    if Path(os.path.realpath(named)) != library.vault:
        hint = "name the folder itself as `vault` under [memory]"
        raise OraclesError(f"{named} is a symlink that leads out of the project; {hint}")
    doc_types.create_file(library.vault / VAULT_MARK, json.dumps({"format": _FORMAT}) + "\n")


def _free(file: Path) -> Path:
    names = (file.with_stem(f"{file.stem}-{n}") if n > 1 else file for n in count(1))
    return next(each for each in names if not os.path.lexists(each))
