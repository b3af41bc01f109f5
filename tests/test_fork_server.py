"""A fork answers as the installed executable does, which has to import each command by itself."""

import pytest


@pytest.mark.parametrize(
    "command",
    [
        "--version",
        "no-such-command",
        "check --only=ruff --format=github",
        "daemon status",
        "lsp outline missing.py",
        "memory search parcels",
        "rule list",
        "stats",
        "trust",
        "uninstall",
    ],
)
def test_a_fork_and_the_executable_agree(box, command):
    box.commit({"oracles.toml": '[memory]\nmodel = "off"\n', "docs/a.md": "# Parcels\n"})
    box.put("é.py", "print(typo)\n")
    forked = box.oracles(*command.split())
    box.may_fork = False
    real = box.oracles(*command.split())
    assert real.stdout or real.stderr
    assert vars(forked) == vars(real)
