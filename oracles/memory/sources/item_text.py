"""Mask an item and its comments, and render them as one Markdown file."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace

from oracles.core.change import replace_lone_surrogates
from oracles.leaks.mask import mask
from oracles.memory.sources.base import Comment, Item, iso

_MAX_CHARS = 400_000
"""At four bytes each, the file is still within what the index reads."""
_MAX_TITLE_CHARS = 200
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ufffe\uffff]")


def masked(content: Item | Comment) -> Item | Comment:
    return _masked_comment(content) if isinstance(content, Comment) else masked_item(content)


def masked_item(content: Item) -> Item:
    return replace(
        content,
        title=_line(content.title)[:_MAX_TITLE_CHARS],
        link="".join(_clean(content.link).split()),
        key="".join(_clean(content.key).split()),
        state=_line(content.state),
        body=_text(content.body),
        comments=[_masked_comment(comment) for comment in content.comments],
    )


def render(item: Item, others: Iterable[Comment]) -> str:
    title = f"{item.key} {item.title}".strip()
    keys = [item.key] if item.key else ""
    fields = {"type": "source", "title": title, "link": item.link, "keys": keys}
    # JSON is YAML, and is written many times faster.
    lines = [
        f"{key}: {json.dumps(value, ensure_ascii=False)}"
        for key, value in (fields | {"state": item.state}).items()
        if value
    ]
    blocks = ["\n".join(["---", *lines, "---"]), f"# {title}", item.body]
    comments = sorted([*item.comments, *others], key=lambda comment: comment.created)
    if comments:
        blocks.append("## Comments")
    for comment in comments:
        byline = ", ".join(filter(None, [comment.author, iso(comment.created)[:10]]))
        blocks += [f"### {byline}", comment.body]
    text = "\n\n".join(filter(None, blocks))
    if len(text) > _MAX_CHARS:
        text = f"{text[:_MAX_CHARS]}\n\n[Cut here. The rest is at its link.]"
    return f"{text}\n"


def _masked_comment(comment: Comment) -> Comment:
    return replace(comment, author=_line(comment.author), body=_text(comment.body))


def _text(text: str) -> str:
    # Cut after masking, as half a secret is not recognised.
    return mask(_clean(text[: 2 * _MAX_CHARS]))[:_MAX_CHARS].strip("\n").rstrip()


def _line(text: str) -> str:
    return " ".join(_text(text).split())


def _clean(text: str) -> str:
    return _CONTROL.sub("", replace_lone_surrogates(text))
