"""Real Python projects in a sandbox: an environment, an editable install, a nested worktree."""

import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from tests.sandbox import BIN

OUR_PACKAGES = Path(sysconfig.get_path("purelib"))

_HATCH = '[tool.hatch.build.targets.wheel]\npackages = ["{source}/shop"]\n'
STYLES = {
    # The backend, and what makes it install in this way.
    "pth": ("hatchling.build", _HATCH),
    "editables": ("hatchling.build", _HATCH + "dev-mode-exact = true\n"),
    "finder": (
        "setuptools.build_meta",
        '[tool.setuptools]\npackages = ["shop"]\npackage-dir = {{shop = "{source}/shop"}}\n',
    ),
}

PRICES = "def total(net: int) -> int:\n    return net\n"
NEW_PRICES = "def total(net: int, tax: int) -> int:\n    return net + tax\n"
CALLER = "from shop.prices import total\n\ntotal(1)\n"
DEBT = 'debt: int = "old"\n'


def environment(box, *tools, folder=".venv"):
    """A virtual environment. Tools are borrowed from ours, as tests have no network."""
    prefix = box.root / folder
    venv.create(prefix, symlinks=True)
    packages = next(prefix.glob("lib/*/site-packages"))
    if tools:
        (packages / "borrowed.pth").write_text(str(OUR_PACKAGES))
    for name in tools:
        box.program(prefix / "bin" / name, f'exec "{prefix}/bin/python" "{BIN / name}" "$@"')
    return packages


def shop(box, config="", files=None, *, tools=(), style="pth", source="src"):
    """Commits a package and an untouched caller, and installs it for editing."""
    backend, table = STYLES[style]
    about = '[project]\nname = "shop"\nversion = "1"\n'
    box.commit(
        {
            ".gitignore": ".venv\n.claude\n*.egg-info\nlocal_settings.py\n",
            "pyproject.toml": about + table.format(source=source) + config,
            f"{source}/shop/__init__.py": "",
            f"{source}/shop/prices.py": PRICES + DEBT,
            "tests/test_prices.py": CALLER,
        }
        | (files or {})
    )
    packages = environment(box, *tools)
    build = f"import sys, {backend} as backend; backend.build_editable(sys.argv[1])"
    box.run(sys.executable, "-c", build, box.folder / "wheels", check=True)
    with zipfile.ZipFile(next((box.folder / "wheels").glob("*.whl"))) as wheel:
        wheel.extractall(packages)
    return packages


def enter_worktree(box):
    """Moves the box to a worktree inside the main checkout, with no environment of its own."""
    box.git("worktree", "add", "--quiet", ".claude/worktrees/task")
    box.root /= ".claude/worktrees/task"


def litter(box):
    """What lies in the work tree that neither git nor the install has put there."""
    rows = box.git("status", "--porcelain", "--ignored", "--untracked-files=all").splitlines()
    found = [row[3:] for row in rows if row.startswith(("??", "!!"))]
    return [path for path in found if ".venv/" not in path and ".egg-info/" not in path]


def endings(report):
    return [(item["status"], item["reason"]) for item in report["outcomes"]]
