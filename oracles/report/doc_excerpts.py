"""The documents that an agent is handed, cut to a size that is worth its tokens."""

from collections.abc import Sequence

from oracles.documents.document import Document, Role
from oracles.leaks.mask import mask
from oracles.report.lines import one_line

MOST_FOR_RULES = 9000
"""The host moves a longer text into a file."""
MOST_FOR_A_MODULE = 4000

_MOST_TITLES = 8
_LONGEST_TITLE = 200
_CUT = "… read the rest."


def rules(path: str, unseen: Sequence[Document]) -> str:
    if not unseen:
        return ""
    opening = (
        f"oracles: {one_line(path)} was not written yet, so that these rules can shape it. "
        "Apply them and write it again; that will go through."
    )
    return opening + texts(unseen, "", MOST_FOR_RULES - len(opening))


def documents(unseen: Sequence[Document], prefix: str) -> str:
    if not unseen:
        return ""
    text = "oracles: the code that you have just edited has documents. Keep to them."
    titles = [_title(each, prefix) for each in unseen if each.role is not Role.MODULE]
    text += "".join(f"\n- {title}" for title in titles[:_MOST_TITLES])
    if rest := titles[_MOST_TITLES:]:
        text += f"\n- and {len(rest)} more; `oracles memory search` finds them"
    guides = [each for each in unseen if each.role is Role.MODULE]
    return text + texts(guides, prefix, MOST_FOR_A_MODULE - len(text))


def texts(unseen: Sequence[Document], prefix: str, room: int) -> str:
    """The short ones whole, and what room they leave shared out among the others."""
    shown = {}
    for done, document in enumerate(sorted(unseen, key=lambda each: len(each.body))):
        share = room // (len(unseen) - done)
        heading = f"\n\n{one_line(prefix + document.path)}:\n"
        body = _shortened(document.body, max(0, share - len(heading)))
        if len(heading + body) <= room:
            shown[document.path] = heading + body
            room -= len(heading + body)
    return "".join(shown.get(each.path, "") for each in unseen)


def _shortened(text: str, room: int) -> str:
    """Masked, and cut at a line's end where there is one."""
    # A value that the cut would split is still masked whole.
    text = mask(text[: 2 * room + 1000])
    if len(text) <= room:
        return text
    kept = text[: max(0, room - len(_CUT) - 1)]
    return "\n".join([kept.rpartition("\n")[0] or kept, _CUT])


def _title(document: Document, prefix: str) -> str:
    flags = ["draft"] * document.is_draft + ["expired"] * document.has_expired
    path = document.path if document.path.startswith("/") else prefix + document.path
    title = mask(one_line(document.title))[:_LONGEST_TITLE]
    return f"{', '.join([document.type, *flags])}: {title} ({one_line(path)})"
