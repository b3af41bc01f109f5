from tests import tools
from tests.sandbox import places
from tests.suites import check, edit, messages, passes

GO_TEST = """\
package cart

import "testing"

func TestTotal(t *testing.T) {
	t.Run("of two", func(t *testing.T) {
		if got := Total(2); got != 4 {
			t.Errorf("got %d", got)
		}
	})
}

func TestOld(t *testing.T) { t.Fatal("old") }
"""


def test_go_reports_the_broken_subtest_of_a_dependent_package(box):
    mark = box.folder / "ran"
    tools.provide(box, "go")
    box.commit(
        {
            "go.mod": "module shop\n\ngo 1.21\n",
            "rates/rates.go": "package rates\n\nfunc Double(n int) int { return n * 2 }\n",
            "cart/cart.go": 'package cart\n\nimport "shop/rates"\n\nvar Total = rates.Double\n',
            "cart/cart_test.go": GO_TEST,
            "other/other_test.go": 'package other\n\nimport "os"\n\n'
            f'func init() {{ os.Create("{mark}") }}\n',
        }
    )
    edit(box, "rates/rates.go", "n * 2", "2 * n")
    assert passes(check(box))

    edit(box, "rates/rates.go", "2 * n", "3 * n")
    report = check(box)
    assert places(report) == [("cart/cart_test.go", 8, "broken")]
    assert messages(report) == "TestTotal/of_two failed: got 6"

    edit(box, "rates/rates.go", "3 * n", "missing")
    assert places(check(box)) == [("rates/rates.go", 3, "error")]
    assert not mark.exists()


def crate(name, extra=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{extra}'


def test_cargo_reports_broken_tests_and_doctests_of_the_crates_in_reach(box):
    tools.provide(box, "cargo")
    doctest = "/// ```\n/// assert_eq!(rates::double(1), 2);\n/// ```\n"
    box.commit(
        {
            "Cargo.toml": '[workspace]\nmembers = ["rates", "cart", "other"]\nresolver = "2"\n',
            "rates/Cargo.toml": crate("rates"),
            "rates/src/lib.rs": doctest + "pub fn double(n: u8) -> u8 { n * 2 }\n",
            "cart/Cargo.toml": crate("cart", '[dependencies]\nrates = { path = "../rates" }\n'),
            "cart/src/lib.rs": "#[test]\nfn total() {\n    assert_eq!(rates::double(2), 4);\n}\n"
            "#[test]\nfn old() { panic!() }\n",
            "other/Cargo.toml": crate("other"),
            "other/src/lib.rs": "this would not compile\n",
        }
    )
    edit(box, "rates/src/lib.rs", "* 2", "* 3")
    contents = tools.contents(box.root)
    report = check(box)
    assert places(report) == [("cart/src/lib.rs", 3, "broken"), ("rates/src/lib.rs", 1, "broken")]
    assert "left: 6 right: 4" in messages(report)
    assert tools.contents(box.root) == contents

    edit(box, "rates/src/lib.rs", "* 3", "* missing")
    assert places(check(box)) == [("rates/src/lib.rs", 4, "error")]
