"""Compiles the forwarder into the wheel, in place of the `oracles-hook` that starts Python."""

import os
import shlex
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_HOOK = "oracles-hook"
_SOURCE = Path(__file__).with_name("forwarder.c")


class ForwarderBuild(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._folder = tempfile.TemporaryDirectory()
        program = os.path.join(self._folder.name, _HOOK)
        compiler = shlex.split(os.environ.get("CC") or "cc")
        try:
            subprocess.run([*compiler, "-std=c11", "-O2", "-o", program, _SOURCE], check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            self.app.display_warning(f"{_HOOK} will start Python for each call: {error}")
            return
        del self.metadata.core.scripts[_HOOK]
        build_data["shared_scripts"][program] = _HOOK
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._folder.cleanup()
