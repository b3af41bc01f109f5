"""Documents for the agent, shortened to fit a size limit."""

from collections.abc import Sequence

from oracles.core.phrases import capped
from oracles.documents.document import Document
from oracles.leaks.mask import mask
from oracles.memory.team import copies
from oracles.report.lines import one_line

MAX_FOR_RULES = 9000
"""The host moves any longer text into a file."""
MAX_FOR_A_MODULE = 4000

_MAX_TITLES = 8
_MAX_TITLE_CHARS = 200
_CUT = "… read the rest"


def rules(path: str, unseen: Sequence[Document]) -> str:
    if not unseen:
        return ""
    opening = (
        f"oracles: {one_line(path)} was not written yet, so that these rules can shape it. "
        "Apply them and write it again; that will go through."
    )
    return opening + texts(unseen, "", MAX_FOR_RULES - len(opening))


def documents(unseen: Sequence[Document], prefix: str) -> str:
    if not unseen:
        return ""
    text = "oracles: the code that you have just edited has documents. Keep to them."
    titles = [_title(doc, prefix) for doc in unseen if not doc.is_guide]
    titles = capped(titles, _MAX_TITLES, "and {} more; `oracles memory search` finds them")
    text += "".join(f"\n- {title}" for title in titles)
    guides = [doc for doc in unseen if doc.is_guide]
    return text + texts(guides, prefix, MAX_FOR_A_MODULE - len(text))


def texts(unseen: Sequence[Document], prefix: str, room: int) -> str:
    """Include short documents in full, and share the remaining room among the others."""
    shown = {}
    for done, document in enumerate(sorted(unseen, key=lambda doc: len(doc.body))):
        share = room // (len(unseen) - done)
        heading = f"\n\n{one_line(prefix + document.path)}{_origin(document)}:\n"
        body = _shortened(document, max(0, share - len(heading)))
        if len(heading + body) <= room:
            shown[document.path] = heading + body
            room -= len(heading + body)
    return "".join(shown.get(doc.path, "") for doc in unseen)


def noted(id_: str, like: Sequence[Document]) -> str:
    return "\n".join([f"Noted as {id_}.", *like_lessons(id_, like)])


def like_lessons(id_: str, lessons: Sequence[Document]) -> list[str]:
    """Return a line for each lesson that a discovery may repeat."""
    titles = (mask(one_line(lesson.title))[:_MAX_TITLE_CHARS] for lesson in lessons)
    return [
        f'[{one_line(id_)}] is like the lesson "{title}" ({one_line(lesson.path)})'
        f"{_origin(lesson) or '; if it adds to that, `improve` it'}."
        for title, lesson in zip(titles, lessons, strict=True)
    ]


def _origin(document: Document) -> str:
    project = one_line(copies.publisher(document))[:_MAX_TITLE_CHARS]
    return f", from the project {project}" if project else ""


def _shortened(document: Document, room: int) -> str:
    """Mask the body and cut it to fit, at a line end if possible, and name the sections left."""
    # Mask past the cut, so that a value which the cut splits is still recognised.
    text = mask(document.body[: 2 * room + 1000])
    if len(text) <= room:
        return text
    ending = _ending(document, room)
    kept = text[: max(0, room - len(ending) - 1)]
    return "\n".join([kept.rpartition("\n")[0] or kept, ending])


def _ending(document: Document, room: int) -> str:
    """Name the sections, as deep as there is room for."""
    sections = document.outline.sections
    for depth in range(6, 0, -1):
        names = " | ".join(section.heading[:80] for section in sections if section.level <= depth)
        is_outermost = sum(section.level < depth for section in sections) < 2
        if names and (len(names) < room // 2 or is_outermost):
            ending = f"{_CUT}. Its sections: {mask(one_line(names[: 2 * room]))}"
            return ending[: max(len(_CUT), room - 1)]
    return f"{_CUT}."


def _title(document: Document, prefix: str) -> str:
    labels = [document.type]
    if document.status in ("draft", "proposed"):
        labels.append(document.status)
    if document.has_expired:
        labels.append("expired")
    path = document.path if document.path.startswith("/") else prefix + document.path
    title = mask(one_line(document.title))[:_MAX_TITLE_CHARS]
    return f"{', '.join(labels)}: {title} ({one_line(path)})"
