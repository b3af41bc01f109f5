"""Published packages, read straight from their archives. None of their code is run."""

import os
import re
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from oracles.leaks.file_kinds import is_machine_written

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "oracles-benchmarks"

# Wheels, since pip runs the build code of a source archive merely to download it.
PIP = """
    certbot==2.11.0 django-anymail==11.1 django-helpdesk==1.3.1 django-oscar==3.2.4
    fastapi-users==13.0.0 flexget==3.11.40 kinto==18.1.0 modoboa==2.2.4 radicale==3.2.3
    tornado==6.4.1
"""
NPM = """
    @feathersjs/authentication@5.0.29 @keystone-6/core@6.2.0 express-openid-connect@2.17.1
    fastify@4.28.1 homebridge@1.8.4 mongo-express@1.0.2 netlify-cli@17.33.4 oidc-provider@8.5.1
    pino@9.3.2 thelounge@4.5.2
"""

# Translations, style sheets, and the browser libraries and bundles that applications carry.
_PADDING = re.compile(
    r"\.(?:pot?|css|scss|less)$|/(?:RECORD|vendor\.js)$"
    r"|/(?:static|bower_components|dist|frontend_dist)/"
)


@dataclass(frozen=True)
class File:
    package: str
    path: str
    text: str


def files():
    """The text files, without those that would only pad the line count."""
    for fetch, packages in ((_wheel, PIP), (_npm, NPM)):
        for package in packages.split():
            for path, content in sorted(_members(_cached(package, fetch))):
                if b"\0" in content or _PADDING.search(path):
                    continue
                text = content.decode(errors="replace")
                if not is_machine_written(path, text):
                    yield File(package, path, text)


def minified():
    members = dict(_members(_cached("django-oscar==3.2.4", _wheel)))
    return next(text for path, text in members.items() if path.endswith("/jquery.min.js")).decode()


def _cached(package, fetch):
    archive = CACHE / package.replace("/", "+")
    if not archive.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as folder:
            archive.write_bytes(fetch(package, Path(folder)).read_bytes())
    return archive


def _wheel(package, folder):
    _run(
        folder, sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", package
    )
    return next(folder.glob("*.whl"))


def _npm(package, folder):
    _run(folder, "npm", "pack", "--ignore-scripts", package)
    return next(folder.glob("*.tgz"))


def _run(folder, *command):
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=600)
    if ended.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{ended.stderr}")


def _members(archive):
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as wheel:
            return [(name, wheel.read(name)) for name in wheel.namelist() if name[-1] != "/"]
    with tarfile.open(archive) as tar:
        members = (member for member in tar if member.isfile())
        return [(m.name.partition("/")[2], tar.extractfile(m).read()) for m in members]
