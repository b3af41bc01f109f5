"""The parsers in `core`, against a reference wherever there is one."""

import json
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from oracles.core import conflict_markers, globs, jsonc
from oracles.core.change import Source
from oracles.core.finding import Finding
from oracles.core.notebook import Notebook
from oracles.core.rebase import rebase
from oracles.core.span import Span
from oracles.session import shell_command
from tests.faults.fuzz.strategies import FEW, shapes, soup, spoiled
from tests.faults.harm import files_in
from tests.sandbox import notebook

WORDS = st.sampled_from(
    [
        *("a", "a", " ", " ", " ", "echo", "touch b", " >/dev/null ", "2>&1", ">b", "<a", "<>b"),
        *("'", '"', "\\", "#", ";", "\n", "&&", "|", "(", ")", "{", "}", "$", "=", "!", "\r"),
        *("';'", "\\;", "'<'", "''", "$'\\''", "\\\n", " -o b", " -uob", " -n 1p", " -i"),
    ]
)
COMMANDS = st.builds(
    lambda program, words: program + "".join(words),
    st.sampled_from(["echo ", "cat a ", "sort a ", "sed -n 1p a ", "x=", "x=1 ls "]),
    st.lists(WORDS, max_size=6),
)


@given(COMMANDS)
def test_a_command_that_is_said_only_to_read_writes_nothing_in_bash(command):
    if shell_command.parse(command).is_read_only:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "a").write_text("2\n1\n")
            quiet = {"input": b"", "capture_output": True, "env": {"PATH": "/usr/bin:/bin"}}
            subprocess.run(["bash", "-c", command], cwd=folder, **quiet)
            assert files_in(Path(folder)) == {"a": b"2\n1\n"}


@given(
    shapes(["//", "a", '\\"'], [1, None, "/*", "*/", ",]", "\\", '"', "http://a"]),
    st.lists(st.sampled_from(["", '// "a, ]\n', '/* " \n// **/', "/**/"]), min_size=1),
)
def test_comments_and_trailing_commas_change_neither_the_value_nor_any_place(value, comments):
    def written(item):
        if isinstance(item, dict):
            items = [f"{json.dumps(key)}{gap()}:{written(item)}" for key, item in item.items()]
        elif isinstance(item, list):
            items = list(map(written, item))
        else:
            return gap() + json.dumps(item)
        body = "".join(f"{item}{gap()},{gap()}" for item in items)
        return f"{{{body}}}" if isinstance(item, dict) else f"[{body}]"

    def gap():
        comments.append(comments.pop(0))
        return comments[0]

    text = written(value)
    plain = jsonc.as_json(text)
    assert json.loads(plain) == value
    assert all(new in (old, " ") for old, new in zip(text, plain, strict=True))
    assert plain.count("\n") == text.count("\n")


CELL = soup("x", '"', '"source":', "{", "]", "\\u0041", "\\n", most=8)


@given(st.lists(CELL, max_size=3), CELL, st.booleans(), st.sampled_from([None, 1]))
def test_a_place_in_a_notebooks_code_leads_to_the_same_word_in_its_json(cells, lead, ascii, indent):
    cells = [*cells, f"{lead}needle"]
    text = json.dumps(json.loads(notebook(*cells)), ensure_ascii=ascii, indent=indent)
    parsed = Notebook(Source("a.ipynb", text))
    assert parsed.script == "".join(f"{cell}\n" for cell in cells if cell)
    *above, last, _ = parsed.script.split("\n")
    place = Span(len(above) + 1, len(last) - 5, len(above) + 1, len(last) + 1)
    moved = parsed.from_script(Finding("ruff", "F821", "a.ipynb", place, ""))
    assert moved.span.excerpt(text.split("\n")) == "needle"


@example(json.loads(notebook("\ud83d")))
@given(spoiled(json.loads(notebook("x = 1\n", "# Title", "y = 2\nz = 3"))))
def test_a_spoiled_notebook_has_code_that_can_be_sent_to_a_tool(document):
    script = Notebook(Source("a.ipynb", json.dumps(document))).script
    assert "Title" not in script.encode().decode()


NAMES = st.sampled_from(["a", "b", "a.py", ".a", "é"])
PARTS = st.sampled_from(["a", "b", "*", "**", "*.py", "?", "[ab]", "a*", ".a", "é"])


@FEW
@given(
    st.builds(
        "{}{}".format,
        st.sampled_from(["", "/"]),
        st.lists(PARTS, min_size=1, max_size=3).map("/".join),
    ),
    st.lists(st.lists(NAMES, min_size=1, max_size=4).map("/".join), min_size=1, max_size=20),
)
def test_a_glob_matches_what_git_would_ignore(box, pattern, paths):
    # Git's `?` is one byte, and ours is one character.
    paths = {path for path in paths if "?" not in pattern or path.isascii()}
    box.put(".gitignore", pattern)
    ignored = box.run("git", "check-ignore", "-z", "--stdin", input="\0".join(paths)).stdout
    assert {path for path in paths if globs.matches(path, [pattern])} == {*ignored.split("\0")[:-1]}


@given(soup("*", "**", "/", "[", "]", "{", "}", ",", "!", "a", "-", "..", "[:", "1", most=10))
def test_any_glob_matches_alike_one_path_at_a_time_and_in_a_sorted_list(glob):
    paths = sorted(["a", "a/a", "1/a", "a,", "é/1", "[a]/a"])
    assert globs.matches_any(paths, glob) == any(globs.matches(path, [glob]) for path in paths)
    assert all(item == item.lower() for item in globs.rule_patterns([glob]))


LINES = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "\n", "<<<\n", " =======\n"]), max_size=6)


@FEW
@pytest.mark.parametrize("style", ["--no-diff3", "--diff3"])
@given(LINES, LINES, LINES)
def test_the_markers_that_git_writes_are_seen_and_removed(box, style, ours, base, theirs):
    sides = [box.put(f"{n}", "".join(side)) for n, side in enumerate([ours, base, theirs])]
    merge = box.run("git", "merge-file", "--stdout", style, *sides)
    assert conflict_markers.has_markers(merge.stdout) == (merge.returncode > 0)
    kept = conflict_markers.strip_markers(merge.stdout).splitlines(keepends=True)
    assert kept == [line for line in merge.stdout.splitlines(True) if line in ours + base + theirs]


TEXTS = st.lists(st.sampled_from(["a", "b", "c", "d", "", " "]), max_size=8).map("\n".join)


@example("a", "", "b")
@given(TEXTS, TEXTS, TEXTS)
def test_rebasing_invents_no_line_and_drops_none_that_only_others_wrote(first, left, now):
    assert rebase(first, first, now) == now
    assert rebase(first, left, left) == first
    was, agents, current = (set(text.split("\n")) - {"", " "} for text in (first, left, now))
    assert (
        current - agents <= set(rebase(first, left, now).split("\n")) - {"", " "} <= was | current
    )
