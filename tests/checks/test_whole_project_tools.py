"""What holds for each whole-project tool of a language other than Python when it cannot work."""

import pytest

from tests import tools

CRATE = {"Cargo.toml": '[package]\nname = "a"\n', "Cargo.lock": ""}
CASES = {
    "tsc": ("tsc", {"tsconfig.json": "{}"}, "a.ts"),
    "knip": ("knip", {"package.json": '{"knip": {}}'}, "a.ts"),
    "cargo": ("cargo", CRATE, "a.rs"),
    "cargo-machete": ("cargo-machete", CRATE, "a.rs"),
    "go-vet": ("go", {"go.mod": "module a\n"}, "a.go"),
}


@pytest.mark.parametrize("oracle", CASES)
@pytest.mark.parametrize("script", ["kill -SEGV $$", "exit 1", "echo Something else entirely"])
def test_a_crash_or_strange_output_is_a_failure_and_no_finding(box, oracle, script):
    program, configs, path = CASES[oracle]
    box.put(".git/info/exclude", "node_modules\n")
    box.program(f"node_modules/.bin/{program}", script)
    box.commit(configs)
    box.put(path, "a\n")
    report = box.check(f"--only={oracle}")
    assert (report["findings"], [status for status, _ in tools.endings(report)]) == ([], ["failed"])


def test_none_runs_in_a_project_that_has_not_configured_it(box):
    for _, _, path in CASES.values():
        box.put(path, "a\n")
    assert box.check(f"--only={','.join(CASES)}")["outcomes"] == []
