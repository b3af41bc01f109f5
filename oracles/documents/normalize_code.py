"""Strip comments and layout from code. Stored hashes depend on this output never changing."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from oracles.core.change import Source

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_GRAMMARS = {
    "python": ".py .pyi",
    "javascript": ".js .jsx .mjs .cjs",
    "typescript": ".ts .mts .cts",
    "tsx": ".tsx",
    "rust": ".rs",
    "go": ".go",
    "bash": ".sh .bash",
    "c": ".c .h",
    "cpp": ".cc .cpp .hpp",
    "java": ".java",
    "kotlin": ".kt .kts",
    "swift": ".swift",
    "scala": ".scala",
    "csharp": ".cs",
    "ruby": ".rb",
    "php": ".php",
    "elixir": ".ex .exs",
    "lua": ".lua",
    "css": ".css",
    "html": ".html",
    "json": ".json .jsonc",
}
_COMMENTS = {
    r"(?<!\S)#.*": ".yml .yaml .toml .ini .cfg .conf .tf .graphql .r .pl .mk",
    r"--.*|/\*(?s:.*?)(?:\*/|\Z)": ".sql",
    r"(?<!:)//.*|/\*(?s:.*?)(?:\*/|\Z)|<!--(?s:.*?)(?:-->|\Z)": ".vue .svelte .scss .dart .proto",
}
"""Comment patterns for the languages that have no grammar."""

_GRAMMAR = {suffix: name for name, suffixes in _GRAMMARS.items() for suffix in suffixes.split()}
_COMMENT = {suffix: regex for regex, suffixes in _COMMENTS.items() for suffix in suffixes.split()}
_QUOTED = r"""(?<!\\)"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'"""


def normalize(source: Source) -> str:
    if source.suffix in _GRAMMAR:
        from ast_grep_py import SgRoot

        text = source.text.encode(errors="replace").decode()
        return "".join(_pieces(SgRoot(text, _GRAMMAR[source.suffix]).root(), source.suffix))
    comment = _COMMENT.get(source.suffix, "(?!)")
    text = re.sub(f"({_QUOTED})|{comment}", lambda match: match[1] or "", source.text)
    if source.suffix in (".yml", ".yaml"):
        return "\n".join(filter(None, map(str.rstrip, text.split("\n"))))
    return re.sub(rf"({_QUOTED})|\s+", lambda match: match[1] or "", text)


def _pieces(root: "SgNode", suffix: str) -> Iterator[str]:
    is_python = _GRAMMAR[suffix] == "python"
    stack: list[SgNode | str] = [root]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            yield node
        elif "comment" in (kind := node.kind()) or (is_python and _is_docstring(node)):
            continue
        elif "string" in kind and "concatenated" not in kind:
            yield node.text()
        elif children := node.children():
            # In Python, the layout says where a block ends.
            if is_python and kind == "block":
                stack.append("}")
            stack += reversed(children)
        else:
            yield "".join(node.text().split())


def _is_docstring(node: "SgNode") -> bool:
    children = node.children() if node.kind() == "expression_statement" else []
    return [child.kind() for child in children] == ["string"]
