"""One Markdown file, and what its frontmatter declares."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import cached_property
from pathlib import PurePosixPath

from oracles.core.change import Source
from oracles.core.errors import OraclesError
from oracles.documents import frontmatter, markdown
from oracles.documents.frontmatter import Frontmatter
from oracles.documents.markdown import Outline

SUFFIXES = (".md", ".markdown")
MODULE_FILE = "AGENT.md"

_OWN_KEYS = frozenset({"type", "paths", "owner", "expires", "agents", "title", "status", "aliases"})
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
    return path.lower().endswith(SUFFIXES)


def role_of(path: str) -> Role | None:
    name = path.rpartition("/")[2]
    if "/.claude/rules/" in f"/{path}":
        return Role.RULE
    if "/.claude/agents/" in f"/{path}":
        return Role.AGENT
    if name in ("CLAUDE.md", "CLAUDE.local.md", "AGENTS.md"):
        return Role.INSTRUCTIONS
    return Role.MODULE if name == MODULE_FILE else None


@dataclass(frozen=True)
class Document(Source):
    """A lazily parsed Markdown file. Its path is absolute if it is outside the project."""

    @cached_property
    def front(self) -> Frontmatter:
        return frontmatter.parse(self.text)

    @cached_property
    def outline(self) -> Outline:
        return markdown.read(self.lines, self.front.length)

    @cached_property
    def prose(self) -> list[str]:
        """Return the lines, with frontmatter and code blocks blanked."""
        code, skip = self.outline.code, self.front.length
        return ["" if at < skip or at in code else line for at, line in enumerate(self.lines)]

    @property
    def role(self) -> Role | None:
        return role_of(self.path)

    @property
    def type(self) -> str:
        """Return the declared type, which may be meant for another tool."""
        return self.front.text("type").lower()

    @cached_property
    def paths(self) -> tuple[str, ...]:
        return self.front.words("paths")

    @property
    def is_human_owned(self) -> bool:
        return "owner" in self.text and self.front.text("owner").lower() == "human"

    @property
    def is_draft(self) -> bool:
        return self.front.text("status").lower() == "draft"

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
        return self.front.day("expires")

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

    @property
    def body(self) -> str:
        return "\n".join(self.lines[self.front.length :]).strip()

    def with_fields(self, fields: Mapping[str, object]) -> str:
        """Return the text with these frontmatter keys set, or removed if `None`."""
        if self.front.error or not self.front.length:
            raise OraclesError(f"{self.path}: its frontmatter is missing or broken; fix it")
        closing = self.front.length - 1
        block = frontmatter.edit("\n".join(self.lines[:closing]), fields)
        return "\n".join([block, *self.lines[closing:]])


def as_document(source: Source | None) -> Document | None:
    if isinstance(source, Document):
        return source
    return Document(source.path, source.text) if source and is_markdown(source.path) else None
