"""What holds for each tool of a language other than Python when it cannot do its work."""

import os
from dataclasses import dataclass

import pytest

from tests import tools
from tests.sandbox import GIT, places


@dataclass(frozen=True)
class Case:
    oracle: str
    program: str
    config: str
    path: str
    valid: str = "{}"
    broken: str | None = "{"


CASES = [
    Case("biome", "biome", "biome.json", "a.js"),
    Case("biome-format", "biome", "biome.json", "a.js"),
    Case("oxlint", "oxlint", ".oxlintrc.json", "a.js"),
    Case("eslint", "eslint", "eslint.config.js", "a.js"),
    Case("prettier", "prettier", "prettier.config.js", "a.js"),
    Case("shellcheck", "shellcheck", ".shellcheckrc", "a.sh", "", broken="disable\n"),
    Case("rustfmt", "rustfmt", "rustfmt.toml", "a.rs", ""),
    Case("gofmt", "gofmt", "go.mod", "a.go", "", broken=None),
]
JS_LINTERS = [case for case in CASES if case.oracle in {"biome", "oxlint", "eslint"}]
every_tool = pytest.mark.parametrize("case", CASES, ids=lambda case: case.oracle)


@pytest.fixture
def bare(box):
    """Nothing but git on the PATH."""
    (box.folder / "bin").mkdir()
    os.symlink(GIT, box.folder / "bin/git")
    # Otherwise the usual homes of Go and Homebrew are searched too.
    box.env |= dict.fromkeys(["PATH", "GOROOT", "HOMEBREW_PREFIX"], str(box.folder / "bin"))


@every_tool
@pytest.mark.usefixtures("bare")
def test_a_missing_tool_is_reported_to_the_user_only_where_it_is_configured(box, agent, case):
    assert agent.write(case.path, "a\n").user == ""
    box.put(case.config, case.valid)
    assert f"{case.program} is not available: " in agent.edit(case.path, "a", "b").user


@every_tool
@pytest.mark.parametrize("script", ["kill -SEGV $$", "exit 1", "echo Something else entirely"])
def test_a_crash_or_strange_output_is_a_failure_and_no_finding(box, agent, case, script):
    box.put(case.config, case.valid)
    box.program(f"node_modules/.bin/{case.program}", script)
    text = "// a\n" if case.path.endswith(".rs") else "a\n"
    result = agent.write(case.path, text)
    assert (result.agent, box.read(case.path)) == ("", text)
    assert case.oracle in result.user.replace(",", " ").split()
    assert " failed: " in result.user


@pytest.mark.parametrize("case", [c for c in CASES if c.broken], ids=lambda case: case.oracle)
def test_a_broken_config_is_a_failure_and_no_finding(box, case):
    tools.provide(box, case.program)
    box.commit({case.config: case.broken})
    box.put(case.path, "a\n")
    report = box.check(f"--only={case.oracle}")
    assert (report["findings"], [row["status"] for row in report["outcomes"]]) == ([], ["failed"])


@pytest.mark.parametrize("case", JS_LINTERS, ids=lambda case: case.oracle)
def test_a_path_that_looks_like_an_option_or_a_glob_is_only_a_path(box, agent, case):
    tools.provide(box, case.program)
    box.commit({case.config: "module.exports = [{}];" if case.oracle == "eslint" else "{}"})
    path = "--fix/(shop)/[...id]/{a,b}.js"
    assert f"{path}:1:7 invalid-syntax" in agent.write(path, "const = 1;\n").agent
    assert (path, 1, "invalid-syntax") in places(box.check(f"--only={case.oracle}"))
