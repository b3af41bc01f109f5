"""Parses code in this process, with the grammars that ast-grep ships."""

from __future__ import annotations

from typing import TYPE_CHECKING

from oracles.core.change import replace_lone_surrogates

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def syntax_tree(text: str, grammar: str) -> SgNode:
    # Only an edit that needs a tree pays for this import.
    from ast_grep_py import SgRoot

    # A lone surrogate cannot cross into the parser.
    return SgRoot(replace_lone_surrogates(text), grammar).root()
