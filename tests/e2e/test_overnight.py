"""Runs the commands of the manual's page on overnight runs, with the real client."""

import re

from tests import tools
from tests.e2e.client import CLAUDE, Model, bash, serving, write
from tests.sandbox import BIN, CHECKOUT


def test_the_manuals_commands_take_a_ticket_through_the_night(box):
    tools.provide(box, "cargo", "cargo-clippy", "rustfmt")
    package = 'name = "mail"\nversion = "0.1.0"\n'
    box.commit(
        {
            ".gitignore": "target\n",
            ".gitlab-ci.yml": "lint:\n  script: [cargo clippy -- -D warnings]\n",
            "Cargo.toml": f'[package]\n{package}edition = "2021"\n',
            "Cargo.lock": f"version = 4\n\n[[package]]\n{package}",
            "src/lib.rs": "pub const TRIES: u32 = 1;\n",
        }
    )
    box.git("branch", "-M", "main")
    box.git("config", "user.name", "Agent")
    box.git("config", "user.email", "agent@example.com")
    box.program(box.folder / "client/claude", f'exec "{CLAUDE}" "$@"')
    box.env["PATH"] = f"{BIN}:{box.folder / 'client'}:{box.env['PATH']}"
    page = (CHECKOUT / "docs/overnight.md").read_text()
    edit = write(box.root.parent / "102/src/lib.rs", "pub const TRIES: u32 = 3;\n")
    read = bash("cat src/lib.rs && rm src/lib.rs")
    with serving(
        Model([read, edit, bash("git commit -qam Retry"), "Mail is tried thrice."])
    ) as env:
        for block in re.findall(r"```sh\n(.*?)```", page, re.DOTALL):
            ended = box.run("sh", "-ec", block, env=env)
            assert ended.returncode == 0, ended.stdout + ended.stderr
    assert all(text in ended.stdout for text in ("102-mail-retry", "src/lib.rs", "tried thrice"))
    assert "= 3" in box.git("show", "102-mail-retry:src/lib.rs")
