import re

import pytest
import yaml

from oracles.authoring import template
from oracles.authoring.examples import excerpts
from oracles.core.change import Source


def sides(marked):
    """The texts before and after, from lines that are marked as in a diff."""
    return tuple(
        re.sub(r"(?m)^[-+]", "", re.sub(rf"(?m)^[{other}].*\n", "", marked)) for other in "+-"
    )


CASES = {
    "a line added at the end of a function": (
        "python",
        "def a():\n    x()\n+    y()\n\ndef b():\n    pass\n",
        ["def a():\n    x()\n+    y()\n"],
    ),
    "a decorator added to a method": (
        "python",
        "@final\nclass A:\n    def a(s):\n        pass\n+    @login\n    def b(s):\n        pass\n",
        ["@final\nclass A:\n+    @login\n    def b(s):\n        pass\n"],
    ),
    "a method, which only parses in its class": (
        "ts",
        "export class A {\n  a() {\n-    x();\n+    y();\n  }\n  b() {}\n}\n",
        ["export class A {\n  a() {\n-    x();\n+    y();\n  }\n}\n"],
    ),
    "an attribute added in nested modules": (
        "rust",
        "mod m {\n impl A {\n  fn a() {}\n+  #[must_use]\n  fn b() {}\n }\n fn c() {}\n}\n",
        ["mod m {\n impl A {\n+  #[must_use]\n  fn b() {}\n }\n}\n"],
    ),
    "a constructor": (
        "java",
        "class A {\n  A() {\n    x();\n+    y();\n    z();\n  }\n  void b() {}\n}\n",
        ["class A {\n  A() {\n    x();\n+    y();\n    z();\n  }\n}\n"],
    ),
    "two functions, and a new one": (
        "go",
        "func a() {\n-\tx()\n}\nfunc b() {\n\ty()\n+\tz()\n}\n+func c() {\n+}\n",
        ["func a() {\n-\tx()\n}\n", "func b() {\n\ty()\n+\tz()\n}\n"],
    ),
    "a statement outside any function": (
        "python",
        "import a\n-DEBUG = True\n+DEBUG = False\nx = 1\n",
        ["-DEBUG = True\n+DEBUG = False\n"],
    ),
    "a statement added between others": (
        "python",
        "import a\nx = a.open()\n+x.lock()\nx.run()\nx.close()\n",
        ["x = a.open()\n+x.lock()\nx.run()\n"],
    ),
    "a deleted function": (
        "python",
        "-def a():\n-    eval(x)\ndef b():\n    pass\n",
        ["-def a():\n-    eval(x)\n"],
    ),
}


@pytest.mark.parametrize(("language", "change", "expected"), CASES.values(), ids=CASES)
def test_an_excerpt_is_the_code_that_encloses_the_change(language, change, expected):
    before, after = (Source("a", text) for text in sides(change))
    found = excerpts(before, after, language)
    assert [(excerpt.before, excerpt.after) for excerpt in found] == list(map(sides, expected))


def test_examples_with_tabs_are_written_as_readable_blocks():
    code = "func a() {\n\tx()\n}\n"
    text = template.examples("a", [code], [f"\t{code}"])
    assert "    \tx()\n" in text
    assert yaml.safe_load(text) == {"id": "a", "valid": [code], "invalid": [f"\t{code}"]}
