"""Read and write the vault. Nothing is written before `init` marks the folder, or outside it."""

import json
import os
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.documents import doc_types
from oracles.documents.collection import VAULT_MARKER, Library, walk
from oracles.documents.document import Document, is_markdown
from oracles.state.cache import Cache, digest
from oracles.system import dirs, files, locks
from oracles.system.deadline import Deadline

_FORMAT = 1
_LOCK_SECONDS = 10

_cache: Cache[Document] = Cache(2_000_000, lambda document: 200 + len(document.text))


@dataclass(frozen=True)
class Vault:
    library: Library
    env: Mapping[str, str]
    folder: Path

    @property
    def is_copy(self) -> bool:
        """Say whether it is a linked work tree's own. Hooks leave that as git has it."""
        return self.folder != self.library.lasting_vault

    def lasting(self) -> "Vault":
        """Return the vault that hooks write to, which outlives the work tree."""
        if not self.is_copy:
            return self
        folder = self.library.lasting_vault
        if folder == self.library.spare_vault:
            dirs.private(dirs.private(dirs.data(self.env)) / "vaults")
        else:
            _check_format(folder)
        return Vault(self.library, self.env, folder)

    def documents(self, folder: str) -> list[Document]:
        """Return the folder's documents, sorted by name."""
        return [self.read(file) for file in walk(self.folder / folder) if is_markdown(file.name)]

    def read(self, file: Path) -> Document:
        """Read a document. It is empty if the file is unreadable or links out of the vault."""
        path, stamp = self.library.name(file), files.stamp(file, settled=True)

        def load() -> Document:
            return Document(path, files.text_or_empty(file) if self._contains(file) else "")

        # Every Stop reads all the notes, and their YAML is slow to parse.
        return _cache.get(digest(str(file), path, stamp), load, Deadline()) if stamp else load()

    def add(self, name: str, text: str) -> str:
        """Create a file under `name`, numbered if that is taken, and return its path."""
        wanted = self._inside(self.folder / name)
        with self._locked():
            file = _free_name(wanted)
            doc_types.create_file(file, text)
        return self.library.name(file)

    def update(self, path: str | Path, revise: Callable[[Document], str]) -> None:
        """Rewrite a file under the vault's lock. A missing file reads as an empty document."""
        with self._locked():
            self._revise(self._inside(self.library.root / path), revise)

    def set_fields(self, path: str, fields: Mapping[str, object]) -> None:
        self.update(path, lambda old: old.with_fields(fields))

    def move(self, path: str, folder: str, fields: Mapping[str, object]) -> str:
        """Set `fields`, move the file to `folder` under a free name, and return its new path."""
        file = self._inside(self.library.root / path)
        wanted = self._inside(self.folder / f"{folder}/{file.name}")
        with self._locked():
            if not file.exists():
                raise OraclesError(f"{path} has just been moved or removed")
            target = _free_name(wanted)
            files.make_parents(target)
            self._revise(file, lambda old: old.with_fields(fields))
            try:
                file.rename(target)
            except OSError as error:
                raise OraclesError(f"{path} could not be moved: {error.strerror}") from error
        return self.library.name(target)

    def _revise(self, file: Path, revise: Callable[[Document], str]) -> None:
        try:
            old = files.read(file)
        except files.UnreadableError as error:
            raise OraclesError(f"{file}: {error}") from error
        text = revise(Document(self.library.name(file), old.text if old else ""))
        if old is None:
            doc_types.create_file(file, text)
        elif text != old.text:
            files.replace(file, old.encode_or_widen(text), expected=old.data)

    def _contains(self, file: Path) -> bool:
        return Path(os.path.realpath(file)).is_relative_to(self.folder)

    def _inside(self, file: Path) -> Path:
        if not self._contains(file):
            raise OraclesError(f"{file} leads out of the vault, so it was not written")
        return file

    def _locked(self) -> AbstractContextManager[object]:
        name = f"vault-{digest(str(self.folder))}"
        return locks.acquire_any([name], self.env, Deadline().within(_LOCK_SECONDS))


def find(library: Library, env: Mapping[str, str]) -> Vault | None:
    if not (library.vault / VAULT_MARKER).exists():
        return None
    _check_format(library.vault)
    return Vault(library, env, library.vault)


def _check_format(folder: Path) -> None:
    marker = folder / VAULT_MARKER
    try:
        version = json.loads(files.text_or_empty(marker))["format"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        hint = "remove it and run `oracles memory init`"
        raise OraclesError(f"{marker} is damaged, so nothing is written there; {hint}") from error
    if version != _FORMAT:
        raise OraclesError(f"{folder} is from a later version of oracles; upgrade it")


def require(library: Library, env: Mapping[str, str]) -> Vault:
    vault = find(library, env)
    if vault is None:
        hint = library.settings.trust_notice or "the user can make one with `oracles memory init`"
        raise OraclesError(f"this project has no vault, so nothing was written; {hint}")
    return vault


def initialise(library: Library) -> None:
    configured = library.root / library.settings.memory.vault
    if Path(os.path.realpath(configured)) != library.vault:
        hint = "name the folder itself as `vault` under [memory]"
        raise OraclesError(f"{configured} is a symlink that leads out of the project; {hint}")
    doc_types.create_file(library.vault / VAULT_MARKER, json.dumps({"format": _FORMAT}) + "\n")


def _free_name(file: Path) -> Path:
    names = (file.with_stem(f"{file.stem}-{n}") if n > 1 else file for n in count(1))
    return next(name for name in names if not os.path.lexists(name))
