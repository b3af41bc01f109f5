"""Shields our interpreter from environment settings that the user meant for other programs."""

import os
import sys


def put_pythonpath_last() -> None:
    """Keep a project's `json.py` or `yaml.py` from shadowing the modules that we import."""
    if pythonpath := os.environ.get("PYTHONPATH"):
        folders = {os.path.abspath(entry) for entry in pythonpath.split(os.pathsep)}
        sys.path.sort(key=lambda entry: entry in folders)


def restart_in_utf8() -> None:
    """Restart in UTF-8 mode: the host and the tools name files in UTF-8, whatever the locale."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
