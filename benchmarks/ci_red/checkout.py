"""Turns a published source package into a developer's checkout, with its tools installed."""

import os
import shutil
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.ci_red import hook_repos
from benchmarks.ci_red.languages import PYTHON
from benchmarks.ci_red.projects import Project
from benchmarks.leaks.corpus import CACHE
from tests.sandbox import sandbox

HOOK_CONFIG = ".pre-commit-config.yaml"

_PIP = (sys.executable, "-m", "pip")
_GIT = ("git", "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
# npm leaves `.gitignore` out of a package.
_IGNORED = "\n.venv\nnode_modules\ncoverage\n"


@dataclass(frozen=True)
class Checkout:
    project: Project
    folder: Path

    @property
    def root(self):
        return self.folder / "repo"

    @property
    def has_hooks(self):
        return (self.root / HOOK_CONFIG).exists()

    def texts(self):
        """Return the committed text files, by path."""
        self.reset()
        paths = _run(self.root, *_GIT, "grep", "-Il", "").splitlines()
        return {path: (self.root / path).read_text() for path in paths}

    def changes(self):
        """Return the new text of each file that differs from the commit, or None if deleted."""
        listed = ("ls-files", "--modified", "--others", "--exclude-standard")
        files = {path: self.root / path for path in _run(self.root, *_GIT, *listed).splitlines()}
        return {path: file.read_text() if file.exists() else None for path, file in files.items()}

    def reset(self, edits=None):
        """Go back to the commit, and make `edits` without any hook."""
        _run(self.root, *_GIT, "reset", "--hard")
        _run(self.root, *_GIT, "clean", "--force", "-d")
        for path, text in (edits or {}).items():
            if text is None:
                (self.root / path).unlink()
            else:
                (self.root / path).write_text(text)

    @contextmanager
    def machine(self):
        """Yield a sandbox with a new home, whose only content is pre-commit's store."""
        with sandbox() as box:
            box.root = self.root
            if node := shutil.which("node"):
                box.env["PATH"] += os.pathsep + os.path.dirname(node)
            if self.has_hooks:
                (box.home / ".cache").mkdir()
                (box.home / ".cache/pre-commit").symlink_to(self.folder / "store")
            yield box


def prepare(project):
    """Return the project's checkout, which is downloaded and installed the first time."""
    checkout = Checkout(project, CACHE / "ci_red" / f"{project.name}-{project.version}")
    ready = checkout.folder / "ready"
    if not ready.exists():
        shutil.rmtree(checkout.folder, ignore_errors=True)
        checkout.folder.mkdir(parents=True)
        install = _install_python if project.language is PYTHON else _install_node
        install(checkout)
        _commit(checkout.root, tag=project.version)
        if checkout.has_hooks:
            _install_hooks(checkout)
        ready.touch()
    return checkout


def _install_python(checkout):
    project, root = checkout.project, checkout.root
    package = f"{project.name}=={project.version}"
    _run(checkout.folder, *_PIP, "download", "--no-deps", f"--no-binary={project.name}", package)
    _unpack(checkout)
    _run(root, sys.executable, "-m", "venv", "--without-pip", ".venv")
    install = (*_PIP, "--python", ".venv/bin/python", "install", "--editable", ".")
    _run(root, *install, *project.tools.split(), SETUPTOOLS_SCM_PRETEND_VERSION=project.version)
    # Building the package added these.
    (root / "PKG-INFO").unlink()
    setup = root / "setup.cfg"
    if setup.exists() and setup.read_text().startswith("[egg_info]"):
        setup.unlink()


def _install_node(checkout):
    project = checkout.project
    _run(checkout.folder, "npm", "pack", "--ignore-scripts", f"{project.name}@{project.version}")
    _unpack(checkout)
    options = ("--ignore-scripts", "--no-save", "--no-package-lock", "--no-audit")
    _run(checkout.root, "npm", "install", *options, *project.tools.split())


def _unpack(checkout):
    (archive,) = checkout.folder.iterdir()
    with tarfile.open(archive) as tar:
        tar.extractall(checkout.folder, filter="data")
        (checkout.folder / tar.getnames()[0].partition("/")[0]).rename(checkout.root)
    with (checkout.root / ".gitignore").open("a") as file:
        file.write(_IGNORED)


def _install_hooks(checkout):
    redirects = hook_repos.build(checkout.root / HOOK_CONFIG, checkout.folder / "hooks", _commit)
    store = str(checkout.folder / "store")
    _run(checkout.root, ".venv/bin/pre-commit", "install-hooks", PRE_COMMIT_HOME=store, **redirects)


def _commit(folder, tag):
    _run(folder, *_GIT, "init", "--initial-branch=main")
    _run(folder, *_GIT, "add", "--all")
    _run(folder, *_GIT, "commit", "--message=Release")
    _run(folder, *_GIT, "tag", tag)


def _run(folder, *command, **variables):
    env = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull} | variables
    ended = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=900
    )
    if ended.returncode:
        sys.exit(f"{' '.join(command)} failed in {folder}:\n{ended.stdout}{ended.stderr}")
    return ended.stdout
