"""Rust that the default build leaves out is checked in another build, or named."""

import pytest

from tests import tools
from tests.sandbox import places

MANIFEST = """\
[package]
name = "shop"
version = "0.1.0"
edition = "2021"

[features]
default = ["cash"]
cash = []
card = []
gift = []
"""
GOOD = "pub fn pay() -> u32 {\n    1\n}\n"
BAD = GOOD.replace("1", "missing()")
CARD = '#[cfg(feature = "card")]\n'
CLEAN = ([], [("ran", None)])


@pytest.fixture(autouse=True)
def _crate(box):
    tools.provide(box, "cargo", "cargo-clippy")
    box.put("Cargo.lock", 'version = 4\n\n[[package]]\nname = "shop"\nversion = "0.1.0"\n')
    box.commit({"Cargo.toml": MANIFEST, "src/lib.rs": ""})


def check(box, files):
    for path, text in files.items():
        box.put(path, text)
    return box.check("--only=cargo")


def result(report):
    return places(report), tools.endings(report)


@pytest.mark.parametrize("path", ["src/päy.rs", "src/jobs/pay.rs", "tests/common/mod.rs"])
def test_a_file_that_no_mod_leads_to_is_named(box, path):
    box.commit({"tests/it.rs": ""})
    reason = tools.skip_reason(check(box, {path: BAD}))
    assert f"{path} was not compiled: no `mod` leads to it" in reason


def test_a_module_of_the_same_name_elsewhere_does_not_link_a_file(box):
    box.commit({"src/lib.rs": "mod pay;\nmod jobs;\n", "src/pay.rs": "", "src/jobs.rs": ""})
    assert "no `mod` leads to it" in tools.skip_reason(check(box, {"src/jobs/pay.rs": BAD}))


def test_the_agent_hears_of_an_unlinked_file_even_with_a_user_present(box):
    box.env["CLAUDE_CODE_SESSION_ATTENDED"] = "1"
    agent = box.agent()
    agent.write("src/pay.rs", GOOD)
    assert "src/pay.rs was not compiled" in agent.send("Stop", "--background").agent


def test_files_that_cargo_reaches_in_other_ways_or_is_not_meant_to_are_not_named(box):
    library = '#[path = "../odd one/a.rs"]\npub mod a;\ninclude!("b.rs");\n'
    files = {
        "src/lib.rs": library + 'pub const UI: &str = "src/ui/*.rs";\n',
        "odd one/a.rs": GOOD,
        "src/b.rs": GOOD,
        "build.rs": "mod steps;\nfn main() {\n    steps::pay();\n}\n",
        "steps.rs": GOOD,
        "examples/one.rs": "fn main() {}\n",
        "src/bin/two/main.rs": "fn main() {}\n",
        "tests/ui.rs": "",
        "tests/ui/refused.rs": BAD,
        "src/ui/refused.rs": BAD,
        "src/fixtures/input.rs": BAD,
        "src/made.rs": f"// @generated\n{BAD}",
    }
    assert result(check(box, files)) == CLEAN


@pytest.mark.parametrize(
    ("files", "place"),
    [
        ({"src/lib.rs": CARD + BAD}, ("src/lib.rs", 3)),
        ({"src/lib.rs": f"{CARD}pub mod pay;\n", "src/pay.rs": BAD}, ("src/pay.rs", 2)),
        (
            {
                "src/lib.rs": f"{CARD}pub mod pay;\n",
                "src/pay.rs": f'#[cfg(any(windows, feature = "gift"))]\n{BAD}',
            },
            ("src/pay.rs", 3),
        ),
        (
            {
                "Cargo.toml": f'{MANIFEST}[[example]]\nname = "a"\nrequired-features = ["card"]\n',
                "examples/a.rs": f"{BAD}fn main() {{}}\n",
            },
            ("examples/a.rs", 2),
        ),
        (
            {
                "Cargo.toml": f"{MANIFEST}new = []\n",
                "src/lib.rs": CARD.replace("card", "new") + BAD,
            },
            ("src/lib.rs", 3),
        ),
    ],
    ids=["item", "module", "nested", "required-features", "new feature"],
)
def test_an_error_behind_a_feature_that_is_off_blocks(box, files, place):
    assert result(check(box, files)) == ([(*place, "E0425")], [("ran", None)])


def test_sound_code_behind_a_feature_is_silent_despite_its_old_warnings(box):
    box.commit({"src/lib.rs": f"{CARD}fn unused() {{}}\n"})
    assert result(check(box, {"src/lib.rs": box.read("src/lib.rs") + CARD + GOOD})) == CLEAN


def test_a_feature_that_never_built_with_the_defaults_is_named_and_blocks_nothing(box):
    clash = '#[cfg(all(feature = "cash", feature = "card"))]\ncompile_error!("choose one");\n'
    box.commit({"src/lib.rs": clash})
    both = f'{clash}#[cfg(feature = "cash")]\n{GOOD}{CARD}{GOOD}'
    reason = tools.skip_reason(check(box, {"src/lib.rs": both}))
    assert 'it needs `cfg(feature="card")`' in reason
    assert "a build for that failed: src/lib.rs: " in reason


def test_code_for_another_platform_is_named_only_where_it_changed(box):
    library = f"#[cfg(windows)]\nmod win;\n#[cfg(windows)]\n{GOOD}pub const N: u8 = 2;\n"
    box.commit({"src/lib.rs": library, "src/win.rs": GOOD})
    elsewhere = {"src/lib.rs": library.replace("= 2", "= 3"), "src/win.rs": f"// Pays.\n{GOOD}"}
    assert result(check(box, elsewhere)) == CLEAN
    report = check(box, {"src/lib.rs": library.replace("    1\n", ""), "src/win.rs": BAD})
    assert "src/lib.rs, src/win.rs was not compiled: it needs `cfg(windows)`" in (
        tools.skip_reason(report)
    )


def test_options_from_a_build_script_a_flag_and_the_test_build_count_as_on(box):
    box.commit(
        {
            "build.rs": 'fn main() {\n    println!("cargo:rustc-cfg=probed");\n}\n',
            ".cargo/config.toml": '[build]\nrustflags = ["--cfg", "flagged"]\n',
        }
    )
    names = ["probed", "flagged", "test", "not(test)", "unix", "debug_assertions"]
    items = (f"#[cfg({name})]\npub mod m{number} {{}}\n" for number, name in enumerate(names))
    library = "#![allow(unexpected_cfgs)]\n" + "".join(items)
    assert result(check(box, {"src/lib.rs": library})) == CLEAN


def test_tests_that_the_projects_command_does_not_lint_must_still_compile(box):
    box.personal('[oracle.cargo]\nenabled = true\nargs = ["--", "-D", "warnings"]\n')
    assert result(check(box, {"tests/it.rs": "fn unused() {}\n"})) == CLEAN
    assert places(check(box, {"tests/it.rs": BAD})) == [("tests/it.rs", 2, "E0425")]
