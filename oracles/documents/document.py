"""One Markdown file, and what its frontmatter declares."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import Enum
from functools import cached_property
from pathlib import PurePosixPath

from oracles.core import globs
from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.core.languages import MARKDOWN
from oracles.documents import dates, frontmatter, markdown, status, vocabulary
from oracles.documents.frontmatter import Frontmatter
from oracles.documents.markdown import Outline, folded
from oracles.documents.status import Status
from oracles.documents.vocabulary import Vocabulary

MODULE_FILE = "AGENT.md"
GUIDE_FILES = (MODULE_FILE, "AGENTS.md")
"""Either is the guide of a module. If it has both, the first is."""

_OWN_KEYS = frozenset(
    {"type", "paths", "owner", "expires", "agents", "title", "status", "aliases", "superseded_by"}
    | {"project", "repository", "checkout"}
)
_HEADING = re.compile(r"^#{1,6}[ \t\xa0](.*)|^(.{1,80})\n(?:--|==)", re.MULTILINE)
_NUMBERED = re.compile(r"(?i:adr[-_ ]?\d|\d{3,8}[-_ ](?!\d\d-))")
"""The name of a decision record, such as `0009-use-queues.md`, and not that of a daily note."""
_BLANK_TITLE = re.compile(r"^# (?:\{.*\}|<%.*%>) *$", re.MULTILINE)
"""A title that is still to be filled in, as by Obsidian's `{{title}}`."""
_OPENING_CHARS = 10_000
_NOTHING = ("", "null", "none", "n a", "aucun", "aucune", "false", "no", "non", "tbd")
_SITE_KEYS = frozenset(
    {"layout", "permalink", "slug", "weight", "sidebar", "sidebar_position", "sidebar_label"}
    | {"nav_order", "linkTitle", "menu", "pubDate", "template", "draft", "stage"}
)
"""Keys of site generators, which use `type: reference` for their own purposes."""


class Role(Enum):
    """What a file is, going only by its path."""

    MODULE = "module"
    INSTRUCTIONS = "instructions"
    RULE = "rule"
    AGENT = "agent definition"


def is_markdown(path: str) -> bool:
    return path.lower().endswith(MARKDOWN)


def role_of(path: str) -> Role | None:
    name = path.rpartition("/")[2]
    if "/.claude/rules/" in f"/{path}":
        return Role.RULE
    if "/.claude/agents/" in f"/{path}":
        return Role.AGENT
    if name in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"):
        return Role.INSTRUCTIONS
    return Role.MODULE if name == MODULE_FILE else None


def type_by_folder(path: str, words: Vocabulary) -> str:
    """Return the type that the project gives to the documents at this path."""
    rows = words.tables["folders"].items()
    return next((name.lower() for name, patterns in rows if globs.matches(path, patterns)), "")


def may_have_type(path: str, words: Vocabulary) -> bool:
    """Say whether a document at this path can have a type without a word about it."""
    return _may_be_record(path, words) or bool(type_by_folder(path, words))


def _may_be_record(path: str, words: Vocabulary) -> bool:
    """Say whether a decision record might have this path."""
    *folders, name = path.split("/")
    names = words.words("records", "names")
    if name.lower() in ("readme.md", "index.md"):
        folders = folders[:-1]  # It lists the records, unless each has a folder of its own.
    return bool(_NUMBERED.match(name)) or any(folded(folder) in names for folder in folders[-3:])


@dataclass(frozen=True)
class Document(Source):
    """A lazily parsed Markdown file. Its path is absolute if it is outside the project."""

    vocabulary: Vocabulary = field(default_factory=vocabulary.load, compare=False, repr=False)

    def __post_init__(self) -> None:
        # Where most lines end in LF, a stray CR ends none for git or for an editor.
        if "\r" in self.text and self.text.count("\r") > self.text.count("\n"):
            object.__setattr__(self, "text", self.text.replace("\r", "\n"))

    @cached_property
    def front(self) -> Frontmatter:
        """Return the frontmatter, with our keys under their English names."""
        front = frontmatter.parse(self.text)
        if self.role in (Role.RULE, Role.AGENT):
            return front  # The host reads these, and knows no other names.
        return front.renamed(lambda key: self.vocabulary.meaning("keys", key))

    @cached_property
    def outline(self) -> Outline:
        return markdown.read(self.lines, self.front.length)

    @cached_property
    def prose(self) -> list[str]:
        """Return the lines, with frontmatter and code blocks blanked."""
        code, skip = self.outline.code, self.front.length
        return ["" if at < skip or at in code else line for at, line in enumerate(self.lines)]

    @cached_property
    def role(self) -> Role | None:
        return role_of(self.path)

    @property
    def is_guide(self) -> bool:
        return self.path.rpartition("/")[2] in GUIDE_FILES

    @cached_property
    def declared_type(self) -> str:
        """Return the `type` of its frontmatter or folder, in English. It may be another tool's."""
        written = self.front.text("type") or type_by_folder(self.path, self.vocabulary)
        if written.startswith("[["):
            return written.lower()  # A category in Obsidian, which promises none of our sections.
        return self.vocabulary.meaning("types", written) or written.lower()

    @cached_property
    def type(self) -> str:
        """Return the declared type, or `decision` for a record in a format of its own."""
        return "decision" if self.is_record else self.declared_type.strip("[]")

    @cached_property
    def is_record(self) -> bool:
        """Say whether it is a decision in a format of its own, such as adr-tools' or MADR's."""
        words = self.vocabulary
        if declared := self.declared_type:
            is_ours = declared in words.tables["types"]
            names = ("decision", *words.words("records", "names"))
            return not is_ours and folded(declared) in names
        if self.role or not _may_be_record(self.path, words):
            return False

        def has_section(name: str) -> bool:
            return any(f" {word} " in self.headings for word in words.words("records", name))

        # Some records call their decision a proposal.
        return has_section("decision") + has_section("reasons") + bool(self.status) >= 2

    @cached_property
    def headings(self) -> str:
        """Return the folded headings as ` one | two `. This is much faster than parsing."""
        return "|".join(f" {folded(''.join(groups))} " for groups in _HEADING.findall(self.text))

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return self.front.words("paths")

    @cached_property
    def is_human_owned(self) -> bool:
        return self.vocabulary.meaning("owners", self.front.text("owner")) == "human"

    @cached_property
    def project(self) -> str:
        """Return the name of the project that it belongs to, if it gives one."""
        return ", ".join(name.strip("[]") for name in self.front.words("project"))

    @property
    def status(self) -> str:
        """Return a key of `statuses` in the vocabulary, such as `superseded`, if it gives one."""
        return self._status.name

    @property
    def successor(self) -> str:
        """Return what replaced it: a path if it is linked to, and else its name as written."""
        return self._status.successor

    @cached_property
    def _status(self) -> Status:
        words = self.vocabulary
        if stated := self.front.text("status"):
            found = status.parse([stated], self.path, words, is_prose=False)
        elif words.pattern("keys", "status").search(self.headings + self.body[:_OPENING_CHARS]):
            lines = status.in_body(self.prose, self.outline, words)
            found = status.parse(lines, self.path, words, is_prose=True)
        else:
            found = Status()
        successors = self.front.words("superseded_by")
        successor = self.front.text("superseded_by") or ", ".join(successors)
        if folded(successor) in _NOTHING:
            return found
        name = found.name if found.name in status.WITHDRAWN else "superseded"
        return Status(name, status.reference(successor, self.path))

    @property
    def is_draft(self) -> bool:
        return self.status == "draft"

    @property
    def is_withdrawn(self) -> bool:
        return self.status in status.WITHDRAWN

    @property
    def is_current(self) -> bool:
        return not (self.is_withdrawn or self.has_expired)

    @property
    def is_site_page(self) -> bool:
        return not self.paths and not _SITE_KEYS.isdisjoint(self.front.fields)

    @property
    def targets_oracles(self) -> bool:
        """Check the frontmatter. Other tools also use `type`, but with keys of their own."""
        declares = self.paths or self.expires or self.is_human_owned
        return bool(declares) or _OWN_KEYS.issuperset(self.front.fields)

    @property
    def expires(self) -> date | None:
        """Return the last day that `expires` may mean, so that nothing expires on a guess."""
        return max(self.days("expires"), default=None)

    def days(self, key: str) -> list[date]:
        """Return the days that a key's value may mean."""
        text = self.front.text(key)
        return dates.readings(text, self.vocabulary.date_order) if text else []

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires < date.today()

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    @cached_property
    def title(self) -> str:
        headings = (section.heading for section in self.outline.sections if section.level == 1)
        return self.front.text("title") or next(headings, "") or self.stem

    @cached_property
    def has_blank_title(self) -> bool:
        found = self.role is None and _BLANK_TITLE.search(self.text, 0, _OPENING_CHARS)
        return bool(found and found[0][2:].strip() == self.title)

    @cached_property
    def body(self) -> str:
        return "\n".join(self.lines[self.front.length :]).strip()

    def with_fields(self, fields: Mapping[str, object]) -> str:
        """Return the text with these frontmatter keys set, or removed if `None`."""
        if self.front.error or not self.front.length:
            raise OraclesError(f"{self.path}: its frontmatter is missing or broken; fix it")
        closing = self.front.length - 1
        spelled = {self.front.spellings.get(key, key): value for key, value in fields.items()}
        block = frontmatter.edit("\n".join(self.lines[:closing]), spelled)
        return "\n".join([block, *self.lines[closing:]])
