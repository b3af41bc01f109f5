"""A caller that a change of packages broke is new, although both trees have the new packages."""

import json
import shutil

import pytest

from oracles.checks.dependencies import manifests
from oracles.core.change import Source
from tests import tools
from tests.checks.javascript.test_tsc import DEBT, config
from tests.python_projects import environment
from tests.sandbox import places

TYPES = "export function open(options: { size: number }): { close(): void };\n"
USER = f"""\
import {{ open as start }} from "@acme/files";
const handle = start({{
  size: 1,
}});
handle.close();
{DEBT}"""


def manifest(**versions):
    return json.dumps({"dependencies": {f"@acme/{name}": v for name, v in versions.items()}})


def lock(version):
    return json.dumps({"packages": {"node_modules/@acme/files": {"version": version}}})


@pytest.fixture
def web(box):
    tools.provide(box, "tsc")
    box.put("node_modules/@acme/files/index.d.ts", TYPES)
    box.put("node_modules/@acme/other/index.d.ts", "")
    box.put("package.json", manifest(files="*", other="1"))
    box.put("package-lock.json", lock("1.0.0"))
    box.commit({"tsconfig.json": config(), "src/user.ts": USER, "src/old.ts": DEBT})


@pytest.mark.usefixtures("web")
def test_a_lock_file_alone_reveals_the_uses_that_broke_and_no_debt(box):
    box.put("package-lock.json", lock("2.0.0"))
    newer = TYPES.replace("number", "string").replace("close", "end")
    box.put("node_modules/@acme/files/index.d.ts", newer)
    report = box.check("--only=tsc")
    assert places(report) == [("src/user.ts", 3, "TS2322"), ("src/user.ts", 5, "TS2339")]
    assert "changed in package-lock.json" in report["findings"][0]["remedy"]
    assert "may be wrongly called old" in tools.endings(report)[-1][1]


@pytest.mark.usefixtures("web")
def test_removing_a_package_breaks_its_importer(box):
    box.put("package.json", manifest(other="1"))
    shutil.rmtree(box.root / "node_modules/@acme/files")
    assert places(box.check("--only=tsc")) == [("src/user.ts", 1, "TS2307")]


@pytest.mark.usefixtures("web")
def test_upgrading_another_package_reveals_nothing(box):
    box.put("package.json", manifest(files="*", other="2"))
    report = box.check("--only=tsc")
    assert (report["findings"], tools.endings(report)) == ([], [("ran", None)])


@pytest.mark.parametrize(("oracle", "config"), [("mypy", "mypy.ini"), ("ty", "ty.toml")])
def test_requirements_reach_a_checker_below_them_by_the_name_of_the_module(
    box, agent, oracle, config
):
    packages = environment(box)
    box.put(packages / "Acme_Money-2.dist-info/RECORD", "coins/__init__.py,,\n")
    box.put(packages / "coins/py.typed", "")
    box.put(packages / "coins/__init__.py", "def add(a: int, b: int) -> None: ...\n")
    box.put(f"api/{config}", "[mypy]\n" if oracle == "mypy" else "")
    box.put("api/pay.py", 'import coins as c\n\nc.add(1)\ndebt: int = "old"\n')
    box.commit({".gitignore": ".venv\n", "requirements.txt": "acme.money==1\n"})
    agent.write("requirements.txt", "acme.money==2\n")
    told = agent.send("Stop").agent
    assert ("api/pay.py:3:" in told, "api/pay.py:4:" in told) == (True, False)


@pytest.mark.parametrize(
    ("path", "text", "name", "version"),
    [
        ("yarn.lock", '"@a/b@^1", "@a/b@^1.1":\n  version "1.2.0"\n', "@a/b", "1.2.0"),
        ("yarn.lock", '"b@npm:^1":\n  version: 1.2.0\n', "b", "1.2.0"),
        ("pnpm-lock.yaml", "packages:\n  '@a/b@1.2.0':\n", "@a/b", "1.2.0"),
        ("pnpm-workspace.yaml", "catalog:\n  b: ^1.2.0\n", "b", "^1.2.0"),
        ("bun.lock", '{"packages": {"b": ["b@1.2.0", ""],}}', "b", "1.2.0"),
        ("Cargo.lock", '[[package]]\nname = "b"\nversion = "1"\nsource = "x"\n', "b", "1"),
        ("Cargo.toml", '[workspace.dependencies]\nb = "1"\n', "b", "1"),
        ("uv.lock", '[[package]]\nname = "A_b"\nversion = "1"\n', "a-b", "1"),
        ("Pipfile.lock", '{"default": {"b": {"version": "==1"}}}', "b", "==1"),
        ("pyproject.toml", '[dependency-groups]\ndev = ["b[x] >= 1; os_name"]\n', "b", ">=1"),
        ("pyproject.toml", '[tool.poetry.group.dev.dependencies]\nb = "^1"\n', "b", "^1"),
        ("requirements/dev.txt", "-r base.txt\nb==1 \\\n  --hash=sha256:0\n", "b", "==1"),
    ],
)
def test_each_format_gives_its_versions(path, text, name, version):
    assert manifests.versions(Source(path, text), manifests.format_of(path)) == {name: {version}}


def test_a_go_caller_is_reported_although_the_old_version_is_gone(box):
    tools.provide(box, "go")
    module = "module example.com/shop\n\ngo 1.22\n\nrequire example.com/coins v1.0.0\n"
    code = 'package shop\n\nimport "example.com/coins"\n\nvar A = coins.Old\nvar B int = "debt"\n'
    box.commit({".gitignore": "vendor\n", "go.mod": module, "shop.go": code})
    box.put("go.mod", module.replace("v1.0.0", "v1.1.0"))
    box.put("vendor/modules.txt", "# example.com/coins v1.1.0\n## explicit\nexample.com/coins\n")
    box.put("vendor/example.com/coins/coins.go", "package coins\n\nvar New = 1\n")
    assert places(box.check("--only=go-vet")) == [("shop.go", 5, "compile")]


def test_a_rust_caller_is_reported_although_the_old_version_is_gone(box):
    tools.provide(box, "cargo")
    crate = '[package]\nname = "{}"\nversion = "{}"\nedition = "2021"\n'
    shop = crate.format("shop", "1.0.0") + '[dependencies.my-coins]\npath = "coins"\nversion = '
    code = 'pub const A: u8 = my_coins::OLD;\npub const B: u8 = "debt";\n'
    box.commit({".gitignore": "coins\n*.lock\n", "Cargo.toml": f'{shop}"1"', "src/lib.rs": code})
    box.put("Cargo.toml", f'{shop}"2"')
    box.put("coins/Cargo.toml", crate.format("my-coins", "2.0.0"))
    box.put("coins/src/lib.rs", "")
    box.run("cargo", "generate-lockfile", "--offline", check=True)
    assert places(box.check("--only=cargo")) == [("src/lib.rs", 1, "E0425")]
