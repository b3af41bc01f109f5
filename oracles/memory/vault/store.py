"""Read and write the vault. Nothing is written before `init` marks the folder, or outside it."""

import json
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import count
from pathlib import Path

from oracles.core.errors import OraclesError
from oracles.documents.collection import VAULT_MARKER, Library
from oracles.documents.document import Document, is_markdown
from oracles.memory.vault import merging, recall_days
from oracles.state.cache import digest
from oracles.system import dirs, files, locks, safe_write
from oracles.system.deadline import Deadline

_FORMAT = 1
_LOCK_SECONDS = 10


@dataclass(frozen=True)
class Vault:
    library: Library
    env: Mapping[str, str]
    folder: Path
    is_locked: bool = False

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
            dirs.private(dirs.data(self.env), "vaults")
        else:
            _check_format(folder)
        return Vault(self.library, self.env, folder)

    def documents(self, folder: str) -> list[Document]:
        """Return this project's documents in a folder, sorted by name."""
        start = self.folder / folder
        names = self.library.under(start) if self._contains(start) else []
        found = (self._read(name) for name in names if is_markdown(name))
        return [document for document in found if self.library.counts(document)]

    def read(self, file: Path) -> Document:
        """Read a document. It is empty if the file is unreadable or links out of the vault."""
        name = self.library.name(file)
        return self._read(name) if self._contains(file) else Document(name, "")

    def _read(self, name: str) -> Document:
        return self.library.load(name, self._contains) or Document(name, "")

    @cached_property
    def recall_days(self) -> dict[str, dict[str, date]]:
        """Return the days on which lessons were used. Hooks record them in the lasting vault."""
        return recall_days.read(self.folder) | recall_days.read(self.library.lasting_vault)

    def record_recall(self, stem: str, day: date) -> None:
        """Record the day on which a lesson was used, unless a later one is known."""
        folder = self._inside(self.folder / recall_days.FOLDER)
        with self.locked():
            earlier = recall_days.read(self.folder).get(stem, {})
            if all(known < day for known in earlier.values()):
                safe_write.create(folder / recall_days.file_name(stem, day), "")
                for name in earlier:
                    with suppress(OSError):
                        (folder / name).unlink()

    def add(self, name: str, text: str) -> str:
        """Create a file under `name`, numbered if another text has that, and return its path."""
        wanted = self._inside(self.folder / name)
        with self.locked():
            return self.library.name(_create(wanted, text.encode(errors="replace")))

    def update(self, path: str | Path, revise: Callable[[Document], str]) -> None:
        """Rewrite a file under the vault's lock. A missing file reads as an empty document."""
        with self.locked():
            self._revise(self._inside(self.library.root / path), revise)

    def set_fields(self, path: str, fields: Mapping[str, object]) -> None:
        self.update(path, lambda old: old.with_fields(fields))

    def move(self, path: str, folder: str, fields: Mapping[str, object]) -> str:
        """Set `fields`, move the file to `folder` under a free name, and return its new path."""
        file = self._inside(self.library.root / path)
        wanted = self._inside(self.folder / f"{folder}/{file.name}")
        with self.locked():
            old = files.read_or_none(file)
            if old is None:
                raise OraclesError(f"{path} has just been moved or removed")
            text = Document(path, old.text, self.library.vocabulary).with_fields(fields)
            # If this is killed between the two steps, a second try finds its copy.
            target = _create(wanted, old.encode_or_widen(text), file.stat().st_mode & 0o777)
            try:
                file.unlink()
            except OSError as error:
                target.unlink()
                raise OraclesError(f"{path} could not be moved: {error.strerror}") from error
            merging.keep_folder(file.parent)
        return self.library.name(target)

    def remove_dead_drafts(self) -> None:
        """Remove what killed writes left in the folders that we write to."""
        with suppress(OSError):
            for folder in (self.folder, *filter(Path.is_dir, self.folder.iterdir())):
                if self._contains(folder):
                    safe_write.remove_dead_drafts(folder)

    @contextmanager
    def locked(self) -> Iterator["Vault"]:
        """Yield the vault for several steps, between which no other process writes."""
        if self.is_locked:
            yield self
            return
        name = f"vault-{digest(str(self.folder))}"
        with locks.acquire_any([name], self.env, Deadline().within(_LOCK_SECONDS)):
            yield replace(self, is_locked=True)

    def _revise(self, file: Path, revise: Callable[[Document], str]) -> None:
        try:
            old = files.read(file)
        except files.UnreadableError as error:
            raise OraclesError(f"{file}: {error}") from error
        text = revise(
            Document(self.library.name(file), old.text if old else "", self.library.vocabulary)
        )
        if old is None:
            safe_write.create(file, text)
        elif text != Document(file.name, old.text).text:
            safe_write.replace(file, old.encode_or_widen(text), expected=old.data)

    def _contains(self, file: Path) -> bool:
        return Path(os.path.realpath(file)).is_relative_to(self.folder)

    def _inside(self, file: Path) -> Path:
        if not self._contains(file):
            raise OraclesError(f"{file} leads out of the vault, so it was not written")
        return file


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
    library.register_project()
    return vault


def initialise(library: Library) -> None:
    configured = library.root / library.settings.memory.vault
    if Path(os.path.realpath(configured)) != library.vault:
        hint = "name the folder itself as `vault` under [memory]"
        raise OraclesError(f"{configured} is a symlink that leads out of the project; {hint}")
    safe_write.create(library.vault / VAULT_MARKER, json.dumps({"format": _FORMAT}) + "\n")
    merging.add_attributes(library.vault)
    library.register_project()


def _create(wanted: Path, data: bytes, mode: int = 0o666) -> Path:
    """Write the data under the first free name, unless one of the taken names already has it."""
    names = (wanted.with_stem(f"{wanted.stem}-{n}") if n > 1 else wanted for n in count(1))
    file = next(f for f in names if not os.path.lexists(f) or safe_write.has_content(f, data))
    if not os.path.lexists(file):
        safe_write.make_parents(file)
        safe_write.replace(file, data, expected=None, mode=mode)
    return file
