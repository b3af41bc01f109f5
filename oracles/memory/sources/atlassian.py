"""What Jira and Confluence share: telling Cloud from Data Center, and turning markup into text."""

import html
import re
from html.parser import HTMLParser
from typing import Any
from urllib.parse import urlsplit

from oracles.memory.sources.base import iso
from oracles.memory.sources.client import Client

_WIKI_HEADING = re.compile(r"^h([1-6])\. ", re.MULTILINE)
_WIKI_CODE = re.compile(r"\{(code|noformat)(?::[^}\n]*)?\}")
_ADF_BLOCKS = frozenset({"paragraph", "decisionItem", "taskItem", "blockCard", "embedCard"})
_HTML_OPENINGS = {
    **dict.fromkeys(("p", "div", "table", "ul", "ol", "blockquote"), "\n\n"),
    **dict.fromkeys(("br", "tr", "ac:task", "ac:adf-content"), "\n"),
    **dict.fromkeys(("td", "th"), " | "),
    **{f"h{level}": f"\n\n{'#' * min(6, level + 1)} " for level in range(1, 7)},
    "li": "\n- ",
    "pre": "\n\n```\n",
    "ac:plain-text-body": "\n\n```\n",
    "ac:parameter": "\n\n",
}
_HTML_CLOSINGS = {
    **dict.fromkeys(("p", "div", "table", "ul", "ol", "ac:parameter"), "\n\n"),
    **{f"h{level}": "\n\n" for level in range(1, 7)},
    **dict.fromkeys(("pre", "ac:plain-text-body"), "\n```\n\n"),
}
_HTML_BOOKKEEPING = ("ac:task-id", "ac:task-uuid", "ac:task-status", "ac:adf-attribute")
_SHOWN_ATTRIBUTES = ("href", "datetime", "ri:content-title", "ri:filename", "ri:value")
_CDATA = re.compile(r"<!\[CDATA\[(.*?)(?:\]\]>|\Z)", re.DOTALL)


def is_cloud(client: Client) -> bool:
    host = urlsplit(client.url).hostname or ""
    return client.has_email or host.endswith((".atlassian.net", ".atlassian.com"))


def jira_text(body: Any) -> str:
    """Convert a description or a comment: ADF on Cloud, wiki markup on Data Center."""
    if isinstance(body, dict):
        return _tidy(_adf(body))
    # A line that starts with `#` is an item of a numbered list.
    text = re.sub(r"(?m)^#+ ", "1. ", body or "")
    text = _WIKI_HEADING.sub(lambda match: "#" * min(6, int(match[1]) + 1) + " ", text)
    return _WIKI_CODE.sub("\n```\n", text)


def _adf(node: Any) -> str:
    """Keep the words of every node, known or not."""
    kind, attributes = node.get("type"), node.get("attrs") or {}
    words = [node.get("text"), *map(attributes.get, ("text", "title", "url"))]
    text = " ".join(word for word in words if isinstance(word, str))
    for mark in node.get("marks") or ():
        if mark["type"] == "link":
            text = f"[{text}]({mark['attrs']['href']})"
    inner = "".join(map(_adf, node.get("content") or ()))
    text += f"\n\n{inner}" if text and inner else inner
    match kind:
        case "heading":
            return f"{'#' * min(6, attributes.get('level', 1) + 1)} {text}\n\n"
        case "codeBlock":
            return f"```\n{text}\n```\n\n"
        case "listItem":
            return f"- {text}"
        case "hardBreak":
            return "\n"
        case "date":
            return iso(int(attributes["timestamp"]) / 1000)[:10]
    return f"{text}\n\n" if kind in _ADF_BLOCKS or inner else text


def storage_text(markup: str) -> str:
    """Convert Confluence's storage format, which is neither XML nor quite HTML."""
    reader = _StorageReader()
    # What `html.parser` does with CDATA depends on Python's version.
    reader.feed(_CDATA.sub(lambda match: html.escape(match[1]), markup))
    reader.close()
    return _tidy("".join(reader.parts))


class _StorageReader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._open = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._open = tag
        self.parts.append(_HTML_OPENINGS.get(tag, ""))
        self.parts += [f" {value} " for name, value in attrs if name in _SHOWN_ATTRIBUTES]

    def handle_endtag(self, tag: str) -> None:
        self._open = ""
        self.parts.append(_HTML_CLOSINGS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if self._open not in _HTML_BOOKKEEPING:
            self.parts.append(data)


def _tidy(text: str) -> str:
    return re.sub(r"\n{3,}", "\n\n", text).strip()
