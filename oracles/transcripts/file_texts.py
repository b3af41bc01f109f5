"""Rebuilds the text of a file before an edit, which a transcript only has for small files."""

from collections.abc import Callable

from oracles.transcripts.events import FileRead, FileWrite


class FileTexts:
    """Follows what one session saw of its files, and what it wrote to them."""

    def __init__(self) -> None:
        self._texts: dict[str, str | None] = {}
        """`None` for a file that has changed in a way that we cannot follow."""
        self._excerpts: dict[str, FileRead] = {}

    def note_read(self, read: FileRead) -> None:
        if len(read.lines) == read.length:
            self._set(read.file, "\n".join(read.lines.values()))
        elif read.lines:
            self._excerpts[read.file] = read

    def lose(self, file: str) -> None:
        self._set(file, None)

    def apply(
        self, write: FileWrite, at_start: Callable[[], str | None]
    ) -> tuple[str | None, str] | None:
        """Return the file before and after, or `None` if what it held before is not known."""
        before = write.before
        if before is None and not write.creates and not write.is_stale:
            before = self._rebuilt(write.file, at_start)
        after: str | None = write.new
        if write.old is not None:
            fits = before is not None and write.old in before
            count = -1 if write.everywhere else 1
            after = before.replace(write.old, write.new, count) if before and fits else None
        self._set(write.file, after)
        if after is None or (before is None and not write.creates):
            return None
        return before, after

    def _rebuilt(self, file: str, at_start: Callable[[], str | None]) -> str | None:
        """Return the last known text, if it has the lines that the agent has seen since."""
        text = self._texts[file] if file in self._texts else at_start()
        if text is None or file not in self._excerpts:
            return text
        lines = dict(enumerate(text.split("\n"), start=1))
        seen = self._excerpts[file]
        agrees = seen.lines.items() <= lines.items() and seen.length in (None, len(lines))
        return text if agrees else None

    def _set(self, file: str, text: str | None) -> None:
        self._texts[file] = text
        self._excerpts.pop(file, None)
