"""Input that is nearly right, which gets much further into a parser than noise does."""

import json
import tomllib

from hypothesis import settings
from hypothesis import strategies as st

FEW = settings(max_examples=settings().max_examples // 4)
"""For a property that starts a program or parses much."""

AWKWARD = ["\n", "\r", "\t", " ", "\0", "\x0c", "\u2028", "\ufeff", "é", "İ", "😀", "\\", "²", "٣"]


def soup(*pieces, most=25, between=""):
    """Texts made of `pieces`, and now and then an awkward character."""
    usual = st.sampled_from(pieces)
    piece = st.one_of(usual, usual, usual, st.sampled_from(AWKWARD))
    return st.lists(piece, max_size=most).map(between.join)


def shapes(keys, leaves):
    """Nested lists and tables, as JSON or TOML may hold."""
    return st.recursive(
        st.sampled_from(leaves),
        lambda inner: (
            st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(keys), inner, max_size=4)
        ),
        max_leaves=12,
    )


ODD_VALUES = [None, True, 0, -1, 1.5, 10**30, "", "\0", "\ud83d", "x" * 5000, [], {}, [{}], [[0]]]


@st.composite
def spoiled(draw, valid, values=ODD_VALUES):
    """`valid`, with up to three of its values, at any depth, replaced or left out."""

    def spoil(value):
        if not (value and isinstance(value, dict | list)) or not draw(st.integers(0, 7)):
            return draw(st.sampled_from(values))
        copy = value.copy()
        key = draw(st.sampled_from(list(copy) if isinstance(copy, dict) else range(len(copy))))
        if draw(st.integers(0, 5)):
            copy[key] = spoil(copy[key])
        else:
            del copy[key]
        return copy

    for _ in range(draw(st.integers(1, 3))):
        valid = spoil(valid)
    return valid


CONFIG = tomllib.loads("""
exclude = ["a"]
rule_dirs = ["rules"]
edit = {budget_ms = 5, format = "check"}
oracle.ruff = {enabled = true, severity = "advise", timeout_s = 1, args = ["-q"], env = {A = "1"}}
oracle.own = {command = ["make"], tempo = "edit", files = ["*"], parser = "lines"}
lsp.own = {command = ["serve"], extensions = [".x"], env = {A = "1"}}
docs = {drift = "block", refresh = ["make"], critical = 3}
memory = {vault = "notes", sources = ["docs"], model = "off"}
""")


def as_toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f'"{key}" = {as_toml(item)}' for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(as_toml, value)) + "]"
    return "2000-01-01" if value is None else json.dumps(value)
