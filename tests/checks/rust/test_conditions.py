import pytest

from oracles.checks.rust import conditions


def guarded(text):
    regions = conditions.regions(conditions.scanned(text))
    return [(str(r.condition), text[r.offsets.start : r.offsets.stop].strip()) for r in regions]


@pytest.mark.parametrize(
    ("before", "item", "after"),
    [
        ("", "pub(crate) fn f<A, B>(a: A) where A: X, B: Y { g(); }", " fn g() {}"),
        ("", '#[doc = "}"] use a::{b, c};', " use d;"),
        ("struct S {", "pub a: u8,", " b: u8 }"),
        ("enum E { A,", "B", "}"),
        ("fn f() {", "let a = S { b: 1 }.c();", " d(); }"),
        ("fn f() {", "if a { b() } else { c() }", " d() }"),
        ("fn f() { match a {", "S { b } => { c() }", " _ => d() } }"),
    ],
)
def test_an_attribute_guards_what_follows_it_and_no_more(before, item, after):
    assert guarded(f"{before}#[cfg(a)] {item}{after}") == [("a", f"#[cfg(a)] {item}")]


def test_an_inner_attribute_guards_the_rest_of_its_block():
    assert guarded("mod m { #![cfg(a)] fn f() {} } fn g() {}") == [("a", "#![cfg(a)] fn f() {}")]


def test_the_later_branches_of_cfg_if_need_the_opposite():
    text = "cfg_if! { if #[cfg(a)] { mod x; } else { mod y; } }"
    assert [condition for condition, _ in guarded(text)] == ["a", "not(a)"]
    assert guarded(text)[1][1] == "else { mod y; }"


@pytest.mark.parametrize(
    "text",
    [
        '// #[cfg(a)]\nconst A: &str = "#[cfg(a)]";',
        "macro_rules! m { () => { #[cfg(a)] fn f() {} } }",
        "fn f() { quote! { #[cfg(a)] fn g() {} } }",
        "#[cfg_attr(docsrs, doc(cfg(a)))] fn f() {}",
        "#[cfg(",
    ],
)
def test_comments_templates_and_mere_attributes_guard_nothing(text):
    assert guarded(text) == []
