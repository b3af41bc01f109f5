"""`oracles lsp status`, and what queries report about an unhealthy server."""

import re
import shutil

import pytest

from tests import tools
from tests.queries.asking import ask, places, refusal
from tests.servers import SAMPLES


def crate(name, source, dependencies=""):
    package = f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n'
    return {
        f"{name}/Cargo.toml": f"{package}[dependencies]\n{dependencies}",
        f"{name}/src/lib.rs": source,
    }


def implementer(name):
    source = "pub struct It;\nimpl shapes::Shape for It {\n    fn area() {}\n}\n"
    return crate(name, source, 'shapes = { path = "../shapes" }\n')


@pytest.fixture
def crates(box):
    """A workspace, and rust-analyzer with no cargo on PATH."""
    if shutil.which("cargo", path=box.env["PATH"]):
        pytest.skip("this system's own folders hold a cargo")
    tools.provide(box, "rust-analyzer")
    box.commit(
        {"Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["shapes", "circle", "square"]\n'}
        | crate("shapes", "pub trait Shape {\n    fn area();\n}\n")
        | implementer("circle")
        | implementer("square")
    )


def install_cargo(box):
    path = box.env["PATH"]
    for name in ("cargo", "rustc"):
        tools.provide(box, name)
        box.program(box.home / ".cargo/bin" / name, f"exec '{tools.find(name)}' \"$@\"")
    box.env["PATH"] = path


@pytest.mark.usefixtures("crates")
def test_with_cargo_off_path_implementations_are_found_across_crates(box):
    install_cargo(box)
    expected = ["circle/src/lib.rs:2:24", "square/src/lib.rs:2:24"]
    assert places(box, "implementations", "Shape") == expected
    expected = ["circle/src/lib.rs:3:8", "square/src/lib.rs:3:8"]
    assert places(box, "implementations", "Shape::area") == expected
    assert places(box, "definition", "circle::It") == ["circle/src/lib.rs:1:12"]


@pytest.mark.usefixtures("crates")
def test_with_no_cargo_rust_analyzer_is_degraded_and_its_silence_is_no_answer(box):
    status = ask(box, "status")
    assert status.status == 2
    assert re.match(r"rust-analyzer +\. +degraded +\d+ MB\n.*install cargo", status.stdout)
    assert ask(box, "diagnostics", "shapes/src/lib.rs").status == 2
    for verb in ("implementations", "references"):
        assert "unknown: rust-analyzer is degraded" in refusal(box, verb, "Shape")

    outline = ask(box, "symbols", "shapes/src/lib.rs")
    assert outline.status == 0
    assert re.search(r"\[Shape\].*This may be incomplete.*install cargo", outline.stdout, re.DOTALL)

    install_cargo(box)
    assert " ready " in ask(box, "status").stdout


def test_rustups_empty_proxy_is_named_for_what_it_is(box):
    folder = box.home / ".cargo/bin"
    folder.mkdir(parents=True)
    for name in ("rustup", "rust-analyzer"):
        (folder / name).symlink_to(tools.find("rustup"))
    box.commit(crate("shapes", ""))
    status = ask(box, "status")
    assert status.status == 2
    assert "is only rustup's proxy" in status.stdout
    assert "rustup component add rust-analyzer" in status.stdout


def test_status_lists_each_root_and_what_is_missing_but_not_vendored_code(box):
    SAMPLES["ty"].set_up(box)
    box.commit({"api/ty.toml": "", "api/a.py": "", "a.css": "", "vendor/a.go": ""})
    status = ask(box, "status")
    *rows, hint = status.stdout.splitlines()
    assert sorted(row.split()[:3] for row in rows) == [
        ["css", "-", "missing"],
        ["ty", ".", "ready"],
        ["ty", "api", "ready"],
    ]
    assert "npm install --global" in hint
    assert status.status == 0


def test_a_server_that_is_still_loading_gives_no_answer(box):
    box.personal(
        '[lsp.slow]\ncommand = ["sleep", "600"]\nextensions = ["slow"]\n'
        "[oracle.lsp]\ntimeout_s = 0.5\n"
    )
    box.put("a.slow", "word\n")
    assert "slow is still loading; ask again" in refusal(box, "references", "a.slow:1:1")
    status = ask(box, "status")
    assert (status.status, status.stdout.split()[:3]) == (2, ["slow", ".", "loading"])


def test_a_project_with_no_code_needs_no_server(box):
    assert "needs a language server" in ask(box, "status").stdout
