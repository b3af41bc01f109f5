"""Questions by name and by position, to the real servers."""

import pytest

from oracles.queries import symbol_search
from tests.queries.asking import ask, places, refusal
from tests.sandbox import github_token
from tests.servers import SAMPLES

PYTHON = {
    "shapes.py": "class Shape:\n    def area(self) -> int:\n        return 0\n",
    "circle.py": (
        "from shapes import Shape\n\n\nclass Circle(Shape):\n"
        "    def area(self) -> int:\n        return 3\n"
    ),
}
TYPESCRIPT = {
    "shapes.ts": "export interface Shape {\n  area(): number;\n}\n",
    "circle.ts": (
        'import { Shape } from "./shapes";\n\nexport class Circle<T> implements Shape {\n'
        "  area() {\n    return 3;\n  }\n}\n"
    ),
}
GO = {
    "shapes.go": "package cart\n\ntype Shape interface {\n\tarea() int\n}\n",
    "circle.go": "package cart\n\ntype Circle int\n\nfunc (c *Circle) area() int { return 3 }\n",
}


@pytest.mark.parametrize(
    ("server", "files", "total", "use", "circle", "area"),
    [
        ("ty", PYTHON, "prices.py:1:5", "cart.py:3:20", "circle.py:4:7", "circle.py:5:9"),
        ("basedpyright", PYTHON, "prices.py:1:5", "cart.py:3:20", "circle.py:4:7", "circle.py:5:9"),
        *(
            (name, TYPESCRIPT, "prices.ts:1:17", "cart.ts:3:27", "circle.ts:3:14", "circle.ts:4:3")
            for name in ("typescript", "typescript-language-server", "tsserver")
        ),
        ("gopls", GO, "prices.go:3:6", "cart.go:3:11", "circle.go:3:6", "circle.go:5:18"),
    ],
)
def test_every_question_is_answered_by_name_and_by_position(
    box, server, files, total, use, circle, area
):
    SAMPLES[server].set_up(box)
    box.commit(files)

    for target in ("total", "prices.total", f"{SAMPLES[server].path}:total", use):
        assert places(box, "definition", target) == [total]
    assert {total, use} <= set(places(box, "references", "total"))
    where, *description = ask(box, "hover", use).stdout.splitlines()
    assert where.startswith(total)
    assert "total(net" in description[0]

    assert places(box, "implementations", "Shape") == [circle]
    assert places(box, "implementations", "Shape.area") == [area]
    assert places(box, "definition", "Circle.area") == [area]
    assert places(box, "symbols", circle.split(":")[0]) == [circle, area]
    assert f"{area} [Circle.area]" in refusal(box, "references", "area")


def test_a_bare_name_is_searched_for_in_every_language_and_root(box):
    SAMPLES["typescript"].set_up(box)
    box.commit({"api/pyproject.toml": "", "api/sums.py": "def total(): ...\ndef vat(): ...\n"})
    assert ask(box, "definition", "vat").stdout == "api/sums.py:2:5 def vat(): ...\n"
    assert places(box, "symbols", "total") == ["api/sums.py:1:5", "prices.ts:1:17"]


def test_references_reach_a_package_that_the_server_has_not_loaded(box):
    SAMPLES["typescript"].set_up(box)
    box.commit({"web/tsconfig.json": "{}", "web/a.ts": 'import { total } from "../prices";\n'})
    box.put("tsconfig.json", '{"include": ["*.ts"]}')
    assert "web/a.ts:1:10" in places(box, "references", "prices.ts:1:17")


def test_a_name_in_very_many_files_is_found_and_its_answer_is_capped(box):
    count = symbol_search.MOST_FILES + 5
    box.commit({f"use{n:02}.py": "import sums\n\nsums.vat()\n" for n in range(count)})
    box.put("sums.py", "def vat(): ...\n")
    *shown, last = ask(box, "references", "vat", limit=3).stdout.splitlines()
    assert shown[:2] == ["sums.py:1:5 def vat(): ...", "use00.py:3:6 sums.vat()"]
    assert last.startswith(f"… and {count - 2} more")


def test_a_name_from_a_library_is_asked_about_where_it_is_used(box):
    box.put("a.py", "# A Fraction.\nfrom fractions import Fraction\n")
    assert "class Fraction(" in ask(box, "definition", "Fraction").stdout


def test_a_property_with_a_setter_is_one_symbol_and_a_function_is_distinguished_from_a_method(box):
    box.put(
        "a.py",
        "class Cart:\n    @property\n    def size(self): ...\n"
        "    @size.setter\n    def size(self, value): ...\n\ndef size(): ...\n",
    )
    assert "a.py:3:9" in places(box, "references", "Cart.size")
    assert places(box, "definition", "a.py:size") == ["a.py:7:5"]


def test_a_selector_is_found_when_no_code_has_the_name(box):
    SAMPLES["css"].set_up(box)
    box.put("menu.css", "\n.nav-bar { color: red; }\n")
    assert places(box, "symbols", ".nav-bar") == ["menu.css:2:2"]
    assert "does not answer `implementation`" in refusal(box, "implementations", "menu.css:2:2")


def test_an_answer_follows_the_disk(box):
    SAMPLES["ty"].set_up(box)
    assert places(box, "definition", "cart.py:3:20") == ["prices.py:1:5"]
    box.put("prices.py", "\n\n" + box.read("prices.py"))
    assert places(box, "definition", "cart.py:3:20") == ["prices.py:3:5"]


def test_a_package_made_while_the_server_runs_is_searched(box):
    SAMPLES["ty"].set_up(box)
    assert places(box, "definition", "total") == ["prices.py:1:5"]
    box.put("shop/tax/rates.py", "def vat(): ...\n")
    box.put("shop/till.py", "from shop.tax.rates import vat\n")
    assert places(box, "references", "vat") == ["shop/tax/rates.py:1:5", "shop/till.py:1:28"]


def test_a_healthy_server_may_say_none(box):
    SAMPLES["ty"].set_up(box)
    reply = ask(box, "definition", "cart.py:2:1")
    assert (reply.status, reply.stdout) == (0, "No definition for cart.py:2:1\n")


def test_odd_paths_and_encodings_get_right_places(box):
    box.put("sums.py", "\ufeffdef vat(): ...\r\n")
    path = "my dir/a:1:2 b.py"
    box.put(path, '\ufefffrom sums import vat\r\nnote = "😀😀"; vat()\r\n')
    for target in (f"{path}:2:14", f"{path}:vat", f"{box.root / path}:1:18"):
        assert ask(box, "definition", target).stdout == "sums.py:1:5 def vat(): ...\n"
    assert f'{path}:2:14 note = "😀😀"; vat()\n' in ask(box, "references", "vat").stdout


def test_a_path_may_be_from_the_working_folder_or_from_the_root(box):
    box.put("app/a.py", "def vat(): ...\n")
    for target in ("a.py:vat", "app/a.py:vat"):
        assert places(box, "definition", target, cwd=box.root / "app") == ["app/a.py:1:5"]


def test_a_name_is_found_outside_git(box):
    box.put(box.folder / "loose/a.py", "def vat(): ...\n")
    assert places(box, "definition", "vat", cwd=box.folder / "loose") == ["a.py:1:5"]


def test_no_answer_shows_a_secret(box):
    token, password = github_token(), "vK8" + "qTz41mXw9Lp"
    box.put("keys.py", f'TOKEN = "{token}"\nDB_PASSWORD = "{password}"\n')
    box.put("a.py", "from keys import DB_PASSWORD as word\n\nprint(word)\n")
    questions = [("hover", "a.py:3:7"), ("references", "TOKEN"), ("symbols", "keys.py")]
    for output in (ask(box, *question).stdout for question in questions):
        assert "[masked]" in output
        assert token[4:16] not in output
        assert password not in output


@pytest.mark.parametrize(
    ("verb", "target", "problem"),
    [
        ("hover", "gone.py:1:1", "there is no file gone.py"),
        ("hover", "gone.py:vat", "starts with no file"),
        ("hover", "", "is no name"),
        ("hover", "a.py", "is a whole file"),
        ("hover", "a.py:1;2", "write FILE:LINE:COL"),
        ("hover", "a.py:2:1", "has no line 2; its lines are 1 to 1"),
        ("hover", "a.py:0:1", "has no line 0"),
        ("hover", "a.py:1:99", "has no column 99"),
        ("hover", "a.py:vat", 'no symbol "vat" in a.py'),
        ("hover", "vat", 'no symbol "vat"'),
        ("hover", "--", 'no symbol "--"'),
        ("hover", "a.txt:1:1", "no language server is known for .txt files"),
        ("hover", "b.py:1:1", "it is binary"),
        ("symbols", "app/gone.py", "there is no file"),
        ("symbols", "a.css", "npm install --global vscode-langservers-extracted"),
        ("definition", "menu", ".css files were not searched"),
        ("diagnostics", ".", "there is no file"),
    ],
)
def test_bad_input_gets_a_clear_error(box, verb, target, problem):
    for path, text in {
        "a.py": "x = 1\n",
        "a.txt": "x\n",
        "a.css": ".menu {}",
        "b.py": "a\0\0\1",
    }.items():
        box.put(path, text)
    assert problem in refusal(box, verb, target)


@pytest.mark.parametrize(
    ("server", "files", "typed", "untyped"),
    [
        (
            "ty",
            {
                "a.py": "class Shelf:\n    def size(self): ...\n\nShelf().size()\n",
                "b.py": "def f(x):  # x.size\n    return x.size(), x.resize()\n",
                "c.py": "class Box:\n    size = 1\n\nBox().size\n",
            },
            ["a.py:2:9", "a.py:4:9"],
            "b.py:2:14",
        ),
        (
            "tsserver",
            {
                "a.ts": "export class Shelf {\n  size() {}\n}\nnew Shelf().size();\n",
                "b.ts": "export const f = (x: any) =>\n  x.size(new Set().size);\n",
            },
            ["a.ts:2:3", "a.ts:4:13"],
            "b.ts:2:5",
        ),
    ],
)
def test_references_add_the_uses_on_untyped_values_and_mark_them(
    box, server, files, typed, untyped
):
    SAMPLES[server].set_up(box)
    box.commit({**files, "tsconfig.json": '{"compilerOptions": {"lib": ["es2020"]}}'})
    *known, possible = ask(box, "references", "Shelf.size").stdout.splitlines()
    assert [line.split()[0] for line in known] == typed
    assert possible.startswith(f"{untyped} [by name only]")


def test_a_line_stands_for_what_it_defines(box):
    box.put(
        "a.py",
        "from functools import cache\n@cache\ndef vat(net: int):\n"
        "    rate: float = net / 5\n    print(rate)\n",
    )
    assert places(box, "definition", "a.py:2") == places(box, "definition", "a.py:3")
    assert places(box, "definition", "a.py:3") == ["a.py:3:5"]
    assert "float" in ask(box, "hover", "a.py:4").stdout
    assert "def cache" in ask(box, "hover", "a.py:1").stdout
    assert "defines no name" in refusal(box, "hover", "a.py:5")
    assert "has no line 0" in refusal(box, "hover", "a.py:0")


def test_a_rust_path_may_start_with_its_crate_and_diagnostics_name_what_is_left_to_cargo(box):
    SAMPLES["rust-analyzer"].set_up(box)
    for target in ("cart::prices::total", "crate::prices::total"):
        assert places(box, "definition", target) == ["src/prices.rs:1:8"]
    assert "no symbol" in refusal(box, "definition", "other::prices::total")
    assert "leaves undefined names" in ask(box, "diagnostics", "src/lib.rs").stdout


def test_an_attribute_that_a_method_sets_is_a_member_too(box):
    box.put("a.py", "class Shelf:\n    def fill(self):\n        self.size = 1\n")
    box.put("b.py", "def weigh(shelf):\n    return shelf.size\n")
    assert places(box, "references", "a.py:3") == ["a.py:3:14", "b.py:2:18"]
