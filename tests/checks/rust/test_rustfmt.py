import pytest

from tests import tools

PACKAGE = '[package]\nname = "a"\n'


@pytest.fixture(autouse=True)
def _rustfmt(box):
    tools.provide(box, "rustfmt")
    box.commit({"Cargo.toml": PACKAGE + 'edition = "2021"\n'})


def test_a_member_inherits_the_edition_of_its_workspace(box, agent):
    box.put("Cargo.toml", '[workspace.package]\nedition = "2021"\n')
    box.put("crates/a/Cargo.toml", PACKAGE + "edition.workspace = true\n")
    agent.write("crates/a/src/lib.rs", "async fn a(){}")
    assert box.read("crates/a/src/lib.rs") == "async fn a() {}\n"


def test_a_package_that_names_no_edition_is_of_2015(box, agent):
    box.put("old/Cargo.toml", PACKAGE)
    agent.write("old/src/lib.rs", "fn async(){}")
    assert box.read("old/src/lib.rs") == "fn async() {}\n"


def test_modules_are_not_followed(box, agent):
    box.commit({"src/a.rs": "fn  a(){}"})
    agent.write("src/lib.rs", "mod  a;\nmod  absent;")
    assert (box.read("src/lib.rs"), box.read("src/a.rs")) == ("mod a;\nmod absent;\n", "fn  a(){}")


def test_the_nearest_config_sets_the_style_and_what_is_ignored(box, agent):
    box.put("src/rustfmt.toml", 'hard_tabs = true\nignore = ["raw"]\n')
    for path in ("src/new/a.rs", "src/raw/a.rs"):
        agent.write(path, "fn a(){b();}")
    assert box.read("src/new/a.rs") == "fn a() {\n\tb();\n}\n"
    assert box.read("src/raw/a.rs") == "fn a(){b();}"


@pytest.mark.parametrize("text", ["fn  a( {", 'fn  a() { "b }', "fn  a() { let = ; }"])
def test_a_text_that_does_not_parse_is_left_alone(box, agent, text):
    assert (agent.write("src/lib.rs", text).user, box.read("src/lib.rs")) == ("", text)


def test_a_toolchain_that_is_not_installed_is_a_skip_and_not_a_download(box, agent):
    if not tools.find("rustfmt").with_name("rustup").exists():
        pytest.skip("this rustfmt is not one of rustup's proxies")
    box.env["RUSTUP_HOME"] = str(box.home / ".rustup")
    del box.env["RUSTUP_AUTO_INSTALL"]
    # If it does try to download, it gets no further than this folder.
    box.env["RUSTUP_DIST_SERVER"] = box.home.as_uri()
    box.put("rust-toolchain.toml", '[toolchain]\nchannel = "1.70.0"\n')
    assert "rustfmt skipped" in agent.write("src/lib.rs", "fn a(){}").user
