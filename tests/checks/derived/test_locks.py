import zipfile

import pytest

from oracles.checks.derived.locks import semver
from tests import tools
from tests.sandbox import BIN, places

PROJECT = """\
[project]
name = "Shop"
version = "1.0"
requires-python = ">=3.9"
dependencies = ["Left_Pad >= 1.0, <3", "core"]
optional-dependencies = {fast = ["right; sys_platform == 'linux'"], all = ["shop[fast]"]}

[dependency-groups]
lint = ["right==1"]
dev = [{include-group = "lint"}]

[tool.uv]
no-index = true
find-links = ["wheels"]
workspace = {members = ["libs/*"]}
sources = {core = {workspace = true}}
"""
CORE = '[project]\nname = "core"\nversion = "1"\ndependencies = []\n'
CRATE = '[package]\nname = "{}"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\n'
NPM = {"package.json": "{}", "package-lock.json": '{"packages": {"": {}}}'}


def check(box):
    return box.check("--only=lock-file")


def agree(box, edits, *command):
    """Makes each edit in turn, and compares our verdict with that of the real tool."""
    ours, theirs = [], []
    for path, old, new in edits:
        box.put(path, box.read(path).replace(old, new) if old else new)
        report = check(box)
        assert tools.endings(report) == [("ran", None)]
        ours.append((new, bool(report["findings"])))
        theirs.append((new, bool(box.run(*command).returncode)))
        box.git("checkout", ".")
        box.git("clean", "-fd")
    assert ours == theirs
    assert {is_stale for _, is_stale in ours} == {False, True}


def test_uv(box):
    for name in ("left_pad", "right"):
        with zipfile.ZipFile(box.put(f"wheels/{name}-1-py3-none-any.whl", ""), "w") as wheel:
            about = f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n"
            wheel.writestr(f"{name}-1.dist-info/METADATA", about)
    box.commit({"pyproject.toml": PROJECT, "libs/core/pyproject.toml": CORE})
    lock = (BIN / "uv", "lock", "--offline", f"--python={BIN}/python")
    box.run(*lock, check=True)
    box.commit()
    assert box.check("--only=lock-file", "--all")["findings"] == []
    edits = [
        ("pyproject.toml", "Left_Pad >= 1.0, <3", "left-pad<3,>=1.0"),
        ("pyproject.toml", "[tool.uv]", "[tool.other]\n[tool.uv]"),
        ("pyproject.toml", "<3", "<4"),
        ("pyproject.toml", ', "core"]', "]"),
        ("pyproject.toml", '"right==1"', '"right==1", "left-pad"'),
        ("pyproject.toml", 'version = "1.0"', 'version = "1.1"'),
        ("libs/core/pyproject.toml", "[]", '["right"]'),
        ("libs/more/pyproject.toml", "", CORE.replace("core", "more")),
        ("demo/pyproject.toml", "", CORE.replace("core", "demo")),
    ]
    agree(box, edits, *lock, "--check")


def cargo_workspace(box):
    tools.provide(box, "cargo")
    box.put("Cargo.toml", '[workspace]\nmembers = ["crates/*"]\nresolver = "2"\n')
    for name in "abc":
        box.put(f"crates/{name}/Cargo.toml", CRATE.format(name))
        box.put(f"crates/{name}/src/lib.rs", "")
    box.put("crates/a/Cargo.toml", CRATE.format("a") + 'bee = {package = "b", path = "../b"}\n')
    box.run("cargo", "generate-lockfile", "--offline", check=True)
    box.commit()


def test_cargo(box):
    cargo_workspace(box)
    edits = [
        ("crates/a/Cargo.toml", '"../b"', '"../b", version = "0.1"'),
        ("crates/a/Cargo.toml", '"../b"', '"../b", version = "0.2"'),
        ("crates/a/Cargo.toml", "[dependencies]", "[dev-dependencies]"),
        ("crates/a/Cargo.toml", "bee =", "# bee ="),
        ("crates/c/Cargo.toml", "0.1.0", "0.1.1"),
        ("crates/c/Cargo.toml", "[dependencies]", '[dependencies.b]\npath = "../b"'),
    ]
    agree(box, edits, "cargo", "metadata", "--locked", "--offline")


def test_a_stale_lock_that_also_stops_the_compiler_is_one_finding(box):
    cargo_workspace(box)
    agent = box.agent()
    agent.write("crates/c/Cargo.toml", CRATE.format("c") + 'b = {path = "../b"}\n')
    assert agent.end_turn().agent.count("Cargo.toml:") == 1
    assert places(box.check()) == [("crates/c/Cargo.toml", 6, "stale")]


def test_go_needs_a_sum_for_each_module_that_is_not_replaced(box):
    module = "module shop\n\ngo 1.22\n\nrequire (\n\texample.com/a v1.0.0 // indirect\n)\n"
    box.commit({"go.mod": module, "go.sum": "example.com/a v1.0.0/go.mod h1:a=\n"})
    box.put("go.mod", module + "require example.com/b v1.0.0\nreplace example.com/b => ./b\n")
    assert check(box)["findings"] == []
    box.put("go.mod", module.replace("v1.0.0", "v1.1.0"))
    assert places(check(box)) == [("go.mod", 6, "stale")]


@pytest.mark.parametrize(
    ("text", "content_hash"),
    [
        # The hashes are those that Poetry 2.5 wrote.
        (
            '[tool.poetry]\npackage-mode = false\ndependencies.python = "^3.9"\n',
            "c595a0588c25d58f3e3834ad7169126836d262b925fe6ca9b5d540dcf301d254",
        ),
        (
            "[project]\n"
            'name = "a"\n'
            'version = "1"\n'
            'requires-python = ">=3.9"\n'
            "[dependency-groups]\n"
            "b = []\n",
            "4e93fcd04f97392b9c20814c1414291e6c36a6ff5351fcdbff7acd72bb052e4d",
        ),
    ],
)
def test_poetry(box, text, content_hash):
    box.commit({"pyproject.toml": text})
    header = "# This file is automatically @generated by Poetry 2.5.0\n"
    box.put("poetry.lock", f'{header}[metadata]\ncontent-hash = "{content_hash}"\n')
    assert check(box)["findings"] == []
    box.commit()
    box.put("pyproject.toml", text.replace("3.9", "3.10"))
    assert [finding["remedy"] for finding in check(box)["findings"]] == ["Run `poetry lock`."]


def test_only_what_the_change_made_stale_is_named(box):
    box.commit(NPM | {"package.json": '{"dependencies": {"old": "1"}}'})
    box.put("package.json", '{"dependencies": {"old": "1"}, "private": true}')
    assert check(box)["findings"] == []
    box.put("package.json", '{"dependencies": {"old": "1", "a": "1", "b": "1"}}')
    (finding,) = check(box)["findings"]
    assert finding["message"].endswith("this file: a is missing, b is missing")


@pytest.mark.parametrize(
    "files",
    [
        {"package-lock.json": "<<<<<<< ours"},
        {"package-lock.json": "[]"},
        {".gitignore": "package-lock.json"},
        {"yarn.lock": 'a@1:\n  version "1.0.0"\n'},
    ],
)
def test_a_lock_that_is_unreadable_ignored_or_superseded_never_blocks(box, files):
    box.commit(NPM | files)
    box.put("package.json", '{"dependencies": {"a": "1"}}')
    assert check(box)["status"] == 0


@pytest.mark.parametrize(
    ("wanted", "inside", "outside"),
    [
        ("^0.2.3", "0.2.9", "0.3.0"),
        ("^0.0.3", "0.0.3", "0.0.4"),
        ("~1", "1.9.0", "2.0.0"),
        ("~1.2.3", "1.2.4", "1.3.0"),
        ("1.x || >= 3", "3.1.0", "2.0.0"),
        ("1.2 - 2", "2.9.0", "1.1.9"),
        (">1.2, <=2.0", "2.0.5", "1.2.9"),
    ],
)
def test_ranges(wanted, inside, outside):
    assert not semver.rules_out(wanted, inside)
    assert semver.rules_out(wanted, outside)
    assert not semver.rules_out(f"{wanted} || latest", outside)
