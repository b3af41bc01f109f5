import pytest

from tests import python_projects
from tests.sandbox import places

SHOP = {
    ".gitignore": ".venv\nlocal_settings.py\n",
    "src/shop/__init__.py": "",
    "src/shop/prices.py": "def total():\n    return 1\n",
    "src/shop/cart.py": "from .prices import total\nfrom .old import debt\n",
    "tests/test_prices.py": "from shop import prices\n\nprices.total()\n",
    "tools/report.py": "import shop.prices\nimport requests\n",
}


def found(box):
    report = box.check()
    report["findings"] = [item for item in report["findings"] if item["oracle"] == "imports"]
    return places(report)


@pytest.fixture
def packages(box):
    box.commit(SHOP)
    return python_projects.environment(box)


def test_a_renamed_function_breaks_its_importers(box):
    box.commit(SHOP)
    box.put("src/shop/prices.py", '"""It was `total`."""\n\n\ndef gross():\n    return 1\n')
    assert found(box) == [
        ("src/shop/cart.py", 1, "missing-name"),
        ("tests/test_prices.py", 3, "missing-name"),
    ]


def test_a_moved_module_breaks_its_importers(box):
    box.commit(SHOP)
    box.git("mv", "src/shop/prices.py", "src/shop/costs.py")
    assert found(box) == [
        ("src/shop/cart.py", 1, "missing-module"),
        ("tests/test_prices.py", 1, "missing-name"),
        ("tools/report.py", 1, "missing-module"),
    ]


def test_a_deleted_top_level_module_is_missed_without_an_environment(box):
    box.commit({"a.py": "import b\n", "b.py": ""})
    box.git("rm", "b.py")
    assert found(box) == [("a.py", 1, "missing-module")]


def test_without_an_environment_only_our_code_and_pythons_are_judged(box):
    box.commit(SHOP | {"requirements.txt": "alembic\n", "alembic/env.py": ""})
    lines = ["import unheard_of", "from alembic import op", "import shop.tax", "from os import no"]
    box.put("a.py", "\n".join(lines))
    assert found(box) == [("a.py", 3, "missing-module"), ("a.py", 4, "missing-name")]


def test_the_environment_decides_what_is_installed(box, packages):
    box.put(packages / "mail/__init__.py", "def send(): ...\n")
    box.put("a.py", "import pytest\nimport mail.smtp\nfrom mail import send, fax\n")
    assert found(box) == [
        ("a.py", 1, "missing-package"),
        ("a.py", 2, "missing-module"),
        ("a.py", 3, "missing-name"),
    ]


GUARDED = """\
import contextlib
import os
import typing

if typing.TYPE_CHECKING:
    from stubs_only import A
if os.name == "nt":
    import windows_only
with contextlib.suppress(ImportError):
    import optional
try:
    from shop.prices import newer
except (OSError, ImportError):
    import older


def on_mac():
    if os.uname().sysname != "Darwin":
        return
    import mac_only


import unguarded
"""


def test_guarded_imports_pass(box, packages):
    box.put("a.py", GUARDED)
    assert found(box) == [("a.py", 23, "missing-package")]


def test_what_only_exists_at_run_time_passes(box, packages):
    installed = {
        "lazy.py": "def __getattr__(name): ...\n",
        "fast/__init__.py": "from ._core import *\n",
        "fast/_core.cpython-311-x86_64-linux-gnu.so": "",
        "fast/errors.py": "",
        "fast/_errors.so": "\0Timeout\0",
        "native.abi3.so": "",
        "moves.py": "import sys\nsys.modules['moves.queue'] = sys\n",
        "mail/__init__.py": "",
        "mail/testing.py": "import mail\nmail.outbox = []\n",
    }
    for path, text in installed.items():
        box.put(packages / path, text)
    lines = [
        *("from lazy import a", "from fast import b", "import fast._core", "import native"),
        *("import moves.queue", "from mail import outbox", "from shop._version import c"),
        *("from shop.local_settings import d", "from fast.errors import Timeout"),
    ]
    box.put("a.py", "\n".join(lines))
    assert found(box) == []


def test_a_declared_package_is_to_be_installed(box, packages):
    box.put("requirements.txt", "PyYAML\n")
    box.put("a.py", "import yaml\n\nprint(yaml)\n")
    report = box.check()
    assert report["findings"] == []
    (reason,) = [item["reason"] for item in report["outcomes"] if item["status"] == "skipped"]
    assert "not installed: yaml; run" in reason


def test_a_project_with_a_type_checker_is_left_to_it(box):
    box.commit({"ty.toml": "", "a.py": "from b import c\n", "b.py": "c = 1\n"})
    box.put("b.py", "")
    assert [item["oracle"] for item in box.check()["findings"]] == ["ty"]


def test_a_name_that_is_lost_counts_though_the_module_still_mentions_it(box):
    box.commit({"rates.py": "def vat(): ...\n", "cart.py": "from rates import vat\n"})
    box.put("rates.py", "class Rates:\n    def vat(self): ...\n")
    assert [item["path"] for item in box.check("--only=imports")["findings"]] == ["cart.py"]
