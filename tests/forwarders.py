"""The programs that can be `oracles-hook`, so that one suite runs on them all."""

import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import pytest

from oracles.daemon import client
from tests import tools
from tests.sandbox import BIN, CHECKOUT

PYTHON = BIN / "oracles-hook-python"
NATIVE = ("native", "sanitized")
ALL = ("python", *NATIVE)

_FLAGS = {
    "native": ["-O2", "-Wall", "-Wextra", "-Wpedantic", "-Werror"],
    "sanitized": ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"],
}


def install(box, name):
    """Make `name` the hook of `box`."""
    if name == "python":
        box.hook = PYTHON
        return
    box.hook = box.put(box.folder / "bin é/oracles-hook", _compiled(name))
    box.hook.chmod(0o755)
    box.hook.with_name(PYTHON.name).symlink_to(PYTHON)
    # The daemon makes this link only for the forwarder of its own installation.
    address = client.address(box.env)
    Path(client.link(address, box.hook, box.env["HOME"])).symlink_to(address)


@cache
def _compiled(name):
    tools.find("cc")
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        command = [shutil.which("cc"), "-std=c11", *_FLAGS[name], "-o", program]
        if subprocess.run([*command, "-xc", "-"], input=b"int main(void) {}").returncode:
            tools.find(f"a C compiler that can make a {name} build")
        subprocess.run([*command, CHECKOUT / "native/forwarder.c"], check=True)
        return program.read_bytes()


def each(names=ALL):
    """Run a test on each of these forwarders."""

    def mark(test):
        test = pytest.mark.usefixtures("forwarder")(test)
        return pytest.mark.parametrize("forwarder", names, indirect=True)(test)

    return mark
