"""One Markdown file, and what its frontmatter declares."""

from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import cached_property
from pathlib import PurePosixPath

from oracles.core.change import Source
from oracles.documents import frontmatter, markdown
from oracles.documents.frontmatter import Frontmatter
from oracles.documents.markdown import Outline

SUFFIXES = (".md", ".markdown")
MODULE_FILE = "AGENT.md"

_OUR_KEYS = frozenset({"type", "paths", "owner", "expires", "agents", "title", "status", "aliases"})
_SITE_KEYS = frozenset(
    {"layout", "permalink", "slug", "weight", "sidebar", "sidebar_position", "sidebar_label"}
    | {"nav_order", "linkTitle", "menu", "pubDate", "template", "draft", "stage"}
)
"""Signs of a site generator, whose `type: reference` is not ours."""


class Role(Enum):
    """What a file is by its name and place alone."""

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
    """Its path is absolute if it lies outside the project. Nothing is parsed until it is asked."""

    @cached_property
    def front(self) -> Frontmatter:
        return frontmatter.parse(self.text)

    @cached_property
    def outline(self) -> Outline:
        return markdown.read(self.lines, self.front.length)

    @cached_property
    def prose(self) -> list[str]:
        """The lines, with frontmatter and code blocks left empty."""
        code, skip = self.outline.code, self.front.length
        return ["" if at < skip or at in code else line for at, line in enumerate(self.lines)]

    @property
    def role(self) -> Role | None:
        return role_of(self.path)

    @property
    def type(self) -> str:
        """As declared, which may be for another tool."""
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
    def is_for_a_site(self) -> bool:
        return not self.paths and not _SITE_KEYS.isdisjoint(self.front.fields)

    @property
    def is_plainly_ours(self) -> bool:
        """By its frontmatter alone. Other tools have a `type: reference`, and keys of their own."""
        declares = self.paths or self.expires or self.is_human_owned
        return bool(declares) or _OUR_KEYS.issuperset(self.front.fields)

    @property
    def expires(self) -> date | None:
        try:
            return date.fromisoformat(self.front.text("expires")[:10])
        except ValueError:
            return None

    @property
    def has_expired(self) -> bool:
        return self.expires is not None and self.expires < date.today()

    @cached_property
    def title(self) -> str:
        first = (each.heading for each in self.outline.sections if each.level == 1)
        return self.front.text("title") or next(first, "") or PurePosixPath(self.path).stem

    @property
    def body(self) -> str:
        return "\n".join(self.lines[self.front.length :]).strip()


def as_document(source: Source | None) -> Document | None:
    if isinstance(source, Document):
        return source
    return Document(source.path, source.text) if source and is_markdown(source.path) else None
