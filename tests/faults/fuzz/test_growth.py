"""Input on which a parser once took quadratic time.

Nothing is timed: each is large enough that such time would count as a hang.
"""

from oracles.checks import output_parsers
from oracles.core import diff
from oracles.core.change import Source
from oracles.documents import frontmatter
from oracles.documents.normalize_code import normalize
from oracles.system.process import Completed


def test_a_diff_in_which_each_anchor_frees_only_the_next():
    old = [str(line) for step in range(15_000) for line in (step + 1, step)]
    new = [line for step in range(15_000) for line in ("other", str(step))]
    kept = diff.unchanged(old, new)
    assert kept
    assert all(old[before] == new[after] for before, after in kept.items())


def test_a_command_that_prints_one_long_number():
    noise = f"{'1' * 200_000}\n{'1.' * 100_000}\nFAILED test_a\n".encode()
    assert output_parsers.signs_of_failure(Completed("own", 1, noise, b"")) == ["FAILED test_a"]


def test_a_line_of_escaped_quotes():
    line = '\\"' * 200_000
    assert normalize(Source("a.yml", f"{line} # remark")) == line


def test_brackets_that_never_close():
    front = frontmatter.parse(f"---\na:\n {'[' * 40_000}\n---\n")
    assert front.error == (3, "brackets are nested too deeply")
