"""A real Gitea on loopback, and a repository on it that a test edits as it does a fake."""

import itertools
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import httpx2

from tests import tools
from tests.sandbox import GIT, eventually

_NOBODY = 65534
_CONFIG = """\
RUN_USER = {user}
WORK_PATH = {folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
[security]
INSTALL_LOCK = true
[indexer]
ISSUE_INDEXER_TYPE = db
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Error
"""


class Gitea:
    def __init__(self, url, folder, reader, writer):
        self.url, self.folder, self.token = url, folder, reader
        headers = {"Authorization": f"Bearer {writer}"}
        self.http = httpx2.Client(
            base_url=f"{url}/api/v1", headers=headers, timeout=120, trust_env=False
        )
        self._numbers = itertools.count(1)

    def send(self, method, path, **body):
        reply = self.http.request(method, path, json=body or None).raise_for_status()
        return reply.json() if reply.content else None

    def repository(self, **options):
        name = f"api{next(self._numbers)}"
        self.send("POST", "/user/repos", name=name, private=True, **options)
        return Repository(self, f"shop/{name}")


class Repository:
    service = "gitea"

    def __init__(self, gitea, scope):
        self.gitea, self.scope, self.url, self.token = gitea, scope, gitea.url, gitea.token

    def send(self, method, path, **body):
        return self.gitea.send(method, f"/repos/{self.scope}/{path}", **body)

    def add(self, title, body=""):
        return self.send("POST", "issues", title=title, body=body)["number"]

    def edit(self, number, body):
        self.send("PATCH", f"issues/{number}", body=body)

    def close(self, number):
        self.send("PATCH", f"issues/{number}", state="closed")

    def delete(self, number):
        self.send("DELETE", f"issues/{number}")

    def comment(self, number, body):
        return self.send("POST", f"issues/{number}/comments", body=body)["id"]

    def edit_comment(self, _, id_, body):
        self.send("PATCH", f"issues/comments/{id_}", body=body)

    def delete_comment(self, _, id_):
        self.send("DELETE", f"issues/comments/{id_}")


@contextmanager
def running():
    installed = tools.find("gitea")
    with tempfile.TemporaryDirectory(prefix="gitea-", dir="/tmp") as folder:
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        # Gitea refuses root, and another user may not reach the checkout.
        account = {"user": _NOBODY, "group": _NOBODY} if os.getuid() == 0 else {}
        program = shutil.copy(installed, folder) if account else installed
        config = Path(folder, "app.ini")
        name = pwd.getpwuid(account.get("user", os.getuid())).pw_name
        config.write_text(_CONFIG.format(user=name, folder=folder, port=port))
        for path in (folder, config) if account else ():
            os.chown(path, _NOBODY, _NOBODY)
        env = {"HOME": folder, "USER": name, "PATH": f"{os.path.dirname(GIT)}:/usr/bin:/bin"}
        options = {"cwd": folder, "env": env, "text": True, **account}

        def gitea(*words):
            command = [program, "--config", config, *words]
            ended = subprocess.run(command, capture_output=True, **options)
            assert ended.returncode == 0, ended.stdout + ended.stderr
            return ended.stdout

        def token(name, scopes):
            words = ["--username=shop", f"--token-name={name}", f"--scopes={scopes}", "--raw"]
            return gitea("admin", "user", "generate-access-token", *words).strip()

        gitea("migrate")
        user = ["--username=shop", "--email=shop@example.com", "--random-password"]
        gitea("admin", "user", "create", *user, "--must-change-password=false")
        tokens = token("reader", "read:issue,read:repository"), token("writer", "all")
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen([program, "--config", config, "web"], **quiet, **options) as server:
            try:
                assert eventually(lambda: _listens(port), 120)
                forge = Gitea(f"http://127.0.0.1:{port}", Path(folder), *tokens)
                with forge.http:
                    yield forge
            finally:
                server.kill()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
