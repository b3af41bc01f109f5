"""Each manager writes a real lock file from a registry on loopback, and is the judge of it."""

import base64
import hashlib
import io
import json
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests import tools
from tests.sandbox import places

VERSIONS = ("1.0.0", "2.0.0")
MANAGERS = {
    # Where its program is among the npm packages, and its arguments for a frozen install.
    "npm": (None, "ci --dry-run"),
    "pnpm": ("@pnpm/exe.*/pnpm", "install --frozen-lockfile"),
    "bun": ("@oven/bun-*/bin/bun", "install --frozen-lockfile --dry-run"),
    "yarn": ("yarn/bin/yarn.js", "install --frozen-lockfile"),
    "berry": ("@yarnpkg/cli-dist/bin/yarn.js", "install --immutable"),
}


def tarball(name, version):
    manifest = json.dumps({"name": name, "version": version}).encode()
    entry, buffer = tarfile.TarInfo("package/package.json"), io.BytesIO()
    entry.size = len(manifest)
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(manifest))
    return buffer.getvalue()


@pytest.fixture
def registry():
    pages = {}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = pages.get(self.path, b"{}")
            self.send_response(200 if self.path in pages else 404)
            self.send_header("Content-Length", str(len(page)))
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(page)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for name in ("left", "right"):
            versions = {}
            for version in VERSIONS:
                path = f"/{name}/-/{name}-{version}.tgz"
                pages[path] = tarball(name, version)
                digest = base64.b64encode(hashlib.sha512(pages[path]).digest()).decode()
                dist = {"tarball": url + path, "integrity": f"sha512-{digest}"}
                versions[version] = {"name": name, "version": version, "dist": dist}
            times = dict.fromkeys(VERSIONS, "2020-01-01T00:00:00.000Z")
            about = {"name": name, "dist-tags": {"latest": VERSIONS[-1]}, "time": times}
            pages[f"/{name}"] = json.dumps(about | {"versions": versions}).encode()
        threading.Thread(target=server.serve_forever).start()
        yield url
        server.shutdown()


def manifest(name, **keys):
    return json.dumps({"name": name, "version": "1.0.0", "private": True, **keys}, indent=2) + "\n"


def root(**keys):
    return {"package.json": manifest("shop", workspaces=["apps/*"], **keys)}


def web(**keys):
    return {"apps/web/package.json": manifest("web", **keys)}


def manager_in(box, name, registry):
    """Commits a locked workspace, and returns a function that runs the manager."""
    tools.provide(box, "node")
    pattern, _ = MANAGERS[name]
    program = min(tools.package("").glob(pattern)) if pattern else tools.find("npm")
    box.put(".npmrc", f"registry={registry}\naudit=false\nfund=false\nupdate-notifier=false\n")
    box.put(".yarnrc", f'registry "{registry}"\ndisable-self-update-check true\n')
    berry = f"npmRegistryServer: {registry}\nunsafeHttpWhitelist: [127.0.0.1]\n"
    box.put(".yarnrc.yml", berry + "enableTelemetry: false\n" if name == "berry" else "")
    if name == "pnpm":
        box.put("pnpm-workspace.yaml", "packages: [apps/*]\nupdateNotifier: false\n")
    box.put(".gitignore", "node_modules\n.yarn\n.pnp.*\n")
    box.commit(root(dependencies={"left": "^1.0.0"}) | web(devDependencies={"left": "^1.0.0"}))

    def run(words):
        return box.run(program, *words.split(), env={"DO_NOT_TRACK": "1"})

    locked = run("install")
    assert locked.returncode == 0, locked.stdout + locked.stderr
    box.commit()
    return run


CHANGES = {
    "a script": root(dependencies={"left": "^1.0.0"}, scripts={"go": "true"}),
    "a new package": root(dependencies={"left": "^1.0.0", "right": "^1.0.0"}),
    "an upgrade": root(dependencies={"left": "^2.0.0"}),
    "a wider range": root(dependencies={"left": ">=1.0.0"}),
    "a removal": root() | web(),
    "a member's new package": web(devDependencies={"left": "^1.0.0", "right": "^1.0.0"}),
    "a package outside": {"demo/package.json": manifest("demo", dependencies={"right": "1"})},
}


@pytest.mark.parametrize("name", MANAGERS)
def test_a_change_blocks_where_a_frozen_install_refuses_it(box, registry, name):
    run = manager_in(box, name, registry)
    ours, theirs = {}, {}
    for change, texts in CHANGES.items():
        for path, text in texts.items():
            box.put(path, text)
        report = box.check("--only=lock-file")
        assert tools.endings(report) == [("ran", None)]
        assert len(report["findings"]) <= 1
        ours[change] = bool(report["status"])
        theirs[change] = bool(run(MANAGERS[name][1]).returncode)
        box.git("checkout", ".")
    if name == "yarn":
        # Yarn 1 checks only the root's packages, though its next install rewrites the lock file.
        theirs["a member's new package"] = True
    assert ours == theirs

    box.put("package.json", CHANGES["a new package"]["package.json"])
    report = box.check("--only=lock-file")
    assert places(report) == [("package.json", 10, "stale")]
    assert report["findings"][0]["remedy"] == f"Run `{name.replace('berry', 'yarn')} install`."
    assert run("install").returncode == 0
    assert box.check("--only=lock-file")["findings"] == []
