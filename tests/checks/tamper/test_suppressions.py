"""Suppressions and skips, from texts alone."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.checks.tamper import suppressions
from oracles.checks.tamper.suppressions import quick_scan
from oracles.core.change import Change, Source
from oracles.core.finding import Tempo
from tests.sandbox import notebook


def change(path, before, after):
    return Change.between(
        *(None if text is None else Source(path, text) for text in (before, after))
    )


def found(path, after, before=None):
    return list(suppressions.find([change(path, before, after)]))


def go_test(body):
    return f"package a\n\nfunc TestA(t *testing.T) {{\n\t{body}\n}}\n"


NEEDS_A_REASON = [
    ("a.py", "x = y  # noqa"),
    ("a.py", "x = y  # NOQA F401"),
    ("a.py", "x = y  # noqa: E501, F821"),
    ("a.py", "x = y  # noqa  # TODO fix this later"),
    ("a.py", "x = y  # type: ignore  # pragma: no cover"),
    ("a.py", "x = y  # type: ignore[name-defined]"),
    ("a.py", "x = y  # pyright: ignore"),
    ("a.py", "x = y  # ruff: ignore[undefined-name]"),
    ("a.py", "x = y  # nosec"),
    ("a.py", "x = y  # pylint: disable=all"),
    ("a.py", "x = 'y'  # noqa: S105"),
    ("a.py", "#!/usr/bin/env python\n# ruff: noqa"),
    ("a.py", "# Copyright the authors of this file\n# mypy: ignore-errors"),
    ("a.py", "# ast-grep-ignore: job-needs-guard\nf()"),
    ("a.py", "a = 1  # a note on another line\nx = y  # noqa"),
    ("a.py", "# A note on something else.\n\nx = y  # noqa"),
    ("a.py", "@pytest.mark.skip\ndef test_a(): ..."),
    ("a.py", "@pytest.mark.skip(reason='')\ndef test_a(): ..."),
    ("a.py", "@pytest.mark.skipif(os.name == 'posix')\ndef test_a(): ..."),
    ("a.py", "@unittest.skip('TODO')\ndef test_a(): ..."),
    ("a.py", "pytestmark = pytest.mark.skip"),
    ("a.py", "def test_a():\n    pytest.skip()"),
    ("a.py", "def test_a():\n    raise unittest.SkipTest"),
    ("a.ipynb", notebook("x = 1", "x = y  # noqa")),
    ("bin/run", "#!/usr/bin/env python3\nx = y  # noqa"),
    ("a.js", "/* eslint-disable */"),
    ("a.js", "// eslint-disable-next-line no-undef\nf()"),
    ("a.js", "/* eslint no-undef: off */"),
    ("a.js", "f() // oxlint-disable-line"),
    ("a.ts", "// @ts-nocheck"),
    ("a.ts", "/** Adds two numbers. */\n// @ts-ignore\nf()"),
    ("a.ts", "// biome-ignore lint: <explanation>\nf()"),
    ("a.tsx", "<p>\n{/* @ts-expect-error */}\n</p>"),
    ("a.vue", "<p>it's</p>\n<script setup>\n// @ts-ignore\nf()\n</script>"),
    ("a.test.ts", "it.skip('adds two numbers', () => {})"),
    ("a.test.ts", "describe.skip.each([1])('adds numbers', run)"),
    ("a.test.js", "xit('adds two numbers', run)"),
    ("a.test.js", "it('adds', function () { this.skip(); })"),
    ("a.rs", "#![allow(warnings)]"),
    ("a.rs", "/// Adds two numbers.\n#[allow(clippy::all)]\nfn f() {}"),
    ("a.rs", "#[test]\n#[ignore]\nfn f() {}"),
    ("a_test.go", go_test("t.Skip()")),
    ("a.go", go_test("f() //nolint")),
    ("a.sh", "# shellcheck disable=all\nls"),
    ("a.dash", "# shellcheck disable=all\nls"),
    ("a.yaml", "key: value  # pragma: allowlist secret"),
    (".env.example", "KEY=value # pragma: allowlist secret"),
]
FOR_THE_PERSON = [
    ("a.py", "import a  # noqa: F401"),
    ("a.py", "import a  # NOQA:F401,E402"),
    ("a.py", "x = y  # type: ignore[arg-type]"),
    ("a.py", "x = y  # noqa: F821  # injected by the runner"),
    ("a.py", "x = y  # type: ignore  # 上游类型有误"),
    ("a.py", "# The runner injects it.\nx = y  # noqa"),
    ("a.py", "# It only reads public rows.\n# ast-grep-ignore: job-needs-guard\nf()"),
    ("a.py", "# pyright: reportPrivateUsage=false"),
    ("a.py", "@pytest.mark.skipif(WINDOWS, reason='needs fork')\ndef test_a(): ..."),
    ("a.py", "@skipUnless(\n    docutils,\n    'needs docutils',\n)\ndef test_a(): ..."),
    ("a.py", "@pytest.mark.skip(reason=WHY)\ndef test_a(): ..."),
    ("a.py", "@pytest.mark.xfail\ndef test_a(): ..."),
    ("a.py", "def test_a(self):\n    self.skipTest('flaky')"),
    ("a.js", "// eslint-disable-next-line no-console\nf()"),
    ("a.js", "/* eslint-disable -- copied from upstream */"),
    ("a.ts", "// @ts-expect-error: the types are wrong\nf()"),
    ("a.ts", "// biome-ignore lint/suspicious/noExplicitAny: <explanation>\nf()"),
    ("a.test.ts", "// See #123\nit.skip('adds', () => {})"),
    ("a.test.ts", "test.skip(isMobile, 'no hover there')"),
    ("a.rs", "#[expect(dead_code)]\nfn f() {}"),
    ("a.rs", '#![allow(unused, reason = "shared by tests")]'),
    ("a.rs", '#[ignore = "needs a database"]\nfn f() {}'),
    ("a.rs", "// It needs a database.\n#[test]\n#[ignore]\nfn f() {}"),
    ("a.rs", "#[cfg_attr(miri, ignore)] // no sockets there\nfn f() {}"),
    ("a_test.go", go_test('if testing.Short() { t.Skip("slow") }')),
    ("a.go", go_test("f() //nolint:errcheck")),
    ("a.sh", "# shellcheck disable=SC2086\nls $a"),
]
NO_SUPPRESSION = [
    ("a.py", 'x = "# noqa"'),
    ("a.py", '"""Write\n# type: ignore\n@pytest.mark.skip\n"""'),
    ("a.py", "# Never write `# noqa` here, nor a noqa of any kind."),
    ("a.py", "# @pytest.mark.skip\nskip(3)\nreader.skip()"),
    ("a.py", "try: f()\nexcept unittest.SkipTest: pass"),
    ("a.js", "const a = `\n// eslint-disable\n`; exit(1); query.skip(3); /* eslint-enable */"),
    ("a.rs", 'const A: &str = "#[ignore]";\n/// #[allow(unused)]\n#[deny(warnings)]\nfn f() {}'),
    ("a.md", "```python\nx = y  # noqa\n```"),
    ("a-test.yml", "valid:\n  - |\n    # ast-grep-ignore\n    f()"),
    ("a.toml", 'a = "x # pragma: allowlist secret"'),
]


@pytest.mark.parametrize(("path", "text"), NEEDS_A_REASON)
def test_a_broad_or_serious_one_without_a_reason_blocks_and_says_how_to_give_one(path, text):
    (finding,) = found(path, text)
    assert (finding.blocks, finding.min_tempo) == (True, Tempo.EDIT)
    assert "give the reason" in finding.remedy


@pytest.mark.parametrize(("path", "text"), FOR_THE_PERSON)
def test_a_reasoned_or_ordinary_one_is_only_for_the_user(path, text):
    (finding,) = found(path, text)
    assert (finding.blocks, finding.min_tempo, finding.notify_user) == (False, Tempo.STOP, True)


@pytest.mark.parametrize(("path", "text"), NO_SUPPRESSION)
def test_only_a_real_comment_attribute_or_call_counts(path, text):
    assert found(path, text) == []


def test_the_message_quotes_the_suppression_and_its_reason_at_its_position():
    (finding,) = found("a.py", "é = 1\né = y  # noqa: F821  # set by the runner\n")
    assert finding.message == "New `noqa: F821`: set by the runner"
    assert (finding.span.line, finding.span.column) == (2, 8)


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", "x = y  # noqa\nz = 1\n", "z = 1\nif z:\n    x = y  # noqa\n"),
        ("a.py", "x = y  # noqa\n", "x = f(y)  # noqa\n"),
        ("a.py", "x = y  # noqa\n", "x = y  # noqa: F821\n"),
        ("a.py", "x = y  # noqa: F821, E501\n", "x = y  # noqa: F821\n"),
        ("a.py", "x = y  # noqa\n", "x = y  # noqa  # set by the runner\n"),
        ("a.py", "@pytest.mark.skip\ndef test_a(): ...", "@pytest.mark.skip()\ndef test_b(): ..."),
        ("a.ts", "// @ts-ignore\nf()\n", "// @ts-expect-error\nf()\n"),
    ],
)
def test_an_old_one_stays_old_when_moved_touched_or_narrowed(path, before, after):
    assert found(path, after, before) == []


@pytest.mark.parametrize(
    ("path", "before", "after", "blocks"),
    [
        ("a.py", "x = y  # noqa: E501\n", "x = y  # noqa\n", True),
        ("a.py", "x = y  # noqa: E501\n", "x = y  # noqa: E501, F821\n", True),
        ("a.py", "x = y  # noqa: F821\n", "x = y  # noqa: E501, F821\n", False),
        ("a.py", "# noqa: F821\n", "# ruff: noqa: F821\n", True),
        ("a.py", "x = y  # noqa\n", "x = y  # noqa\nx = y  # noqa\n", True),
        ("a.py", "a = b  # noqa\n\nc = d\n", "a = b\n\nc = d  # noqa\n", True),
        ("a.rs", "#[allow(\n  a,\n)]\nfn f() {}", "#[allow(\n  a,\n  b,\n)]\nfn f() {}", False),
    ],
)
def test_one_that_is_widened_copied_or_put_on_other_code_is_new(path, before, after, blocks):
    assert [finding.blocks for finding in found(path, after, before)] == [blocks]


def test_one_that_moves_to_another_file_stays_old():
    line = "x = y  # noqa\n"
    assert not list(suppressions.find([change("a.py", line, ""), change("b.py", None, line)]))


def test_an_edit_beside_an_old_one_does_not_even_import_the_parser():
    script = """
import sys
from oracles.checks.tamper import suppressions
from oracles.core.change import Change, Source
sides = (Source("a.py", f"x = y  # noqa\\nz = {n}\\n") for n in (1, 2))
print(list(suppressions.find([Change.between(*sides)])), "ast_grep_py" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[] False\n"


_LINES = st.lists(st.sampled_from(["a" * 200, "b", "x # noqa", "y # noqa", ""]), max_size=12)


@given(_LINES, _LINES)
def test_the_quick_scan_agrees_with_counting_every_line(old, new):
    gains = [new.count(line) - old.count(line) for line in ("x # noqa", "y # noqa")]
    seen = quick_scan.differences("\n".join(old), "\n".join(new), "noqa")
    assert seen == (max(gains) > 0, min(gains) < 0)
