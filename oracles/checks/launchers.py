"""Knows the programs that only start another command, such as `uv run` and `npx`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oracles.checks import argv

SHELLS = ("sh", "bash", "zsh", "dash", "ksh")

_ANY_LAUNCHER = "--python -p --with --from --spec --package -e --env --environment --filter"
_FOLDERS = "--directory --dir --cwd --prefix -C"
_REPORTERS = "--reporter -r --lines --branches --functions --statements --include -n --exclude -x"

PLAIN = {
    "uv run": "--group --only-group --no-group --extra --with-requirements --with-editable"
    " --resolution --env-file --project --index --prerelease",
    **dict.fromkeys(("uv tool run", "uvx", "pipx run", "npx", "bunx", "pnpx"), ""),
    **dict.fromkeys(("poetry run", "pdm run", "pipenv run", "hatch run", "rye run"), "--project"),
    **dict.fromkeys(("pixi run", "bundle exec", "corepack"), ""),
    **dict.fromkeys(("env", "cross-env", "time", "exec", "xvfb-run", "nice"), "-u -n -s"),
    **dict.fromkeys(("conda run", "micromamba run"), "-n --name"),
    **dict.fromkeys(("c8", "nyc"), _REPORTERS),
    "dotenv": "-c -v",
}
"""The words that start each one, and those of its own options that take a value."""

PACKAGE_MANAGERS = {
    **{
        f"{manager} {verb}": ""
        for manager in ("npm", "pnpm", "yarn", "bun")
        for verb in ("run", "exec", "dlx", "x")
    },
    "pnpm": "",
    "yarn": "",
}
"""What follows one of these may be the name of a script, rather than of a program."""

ALL = PLAIN | PACKAGE_MANAGERS


@dataclass(frozen=True)
class Launch:
    launcher: str
    options: list[str]
    command: list[str]

    @property
    def folders(self) -> list[str]:
        """The folders that it moves to before it starts the command."""
        return argv.values(self.options, _FOLDERS)


def find(words: Sequence[str], known: Mapping[str, str]) -> Launch | None:
    """Take a command line apart, if it starts with one of the `known` launchers."""
    for launcher, valued in known.items():
        if (args := argv.after(launcher, words)) is not None:
            names = f"{valued} {_ANY_LAUNCHER} {_FOLDERS}".split()
            return Launch(launcher, *argv.leading(args, names))
    return None
