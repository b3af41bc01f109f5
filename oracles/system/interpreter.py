"""Undoes what a person's environment, set for other programs, does to our own interpreter."""

import os
import sys


def put_pythonpath_last() -> None:
    """A project's `json.py` or `yaml.py` would be run in place of the module that we mean."""
    if theirs := os.environ.get("PYTHONPATH"):
        sys.path.sort(key=set(map(os.path.abspath, theirs.split(os.pathsep))).__contains__)


def restart_in_utf8() -> None:
    """The host and the tools name files in UTF-8, whatever the locale says."""
    if sys.getfilesystemencoding() != "utf-8":
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
