import os

import pytest

from tests.python_projects import (
    CALLER,
    DEBT,
    NEW_PRICES,
    PRICES,
    endings,
    enter_worktree,
    litter,
    shop,
)
from tests.sandbox import places

PLUGIN = '''\
"""Like django-stubs, it imports the project's models to learn their fields."""
from mypy.plugin import Plugin


class Fields(Plugin):
    def __init__(self, options):
        super().__init__(options)
        from shop import models

        self.fields = models.FIELDS

    def get_function_hook(self, name):
        return self.check if name == "shop.models.field" else None

    def check(self, call):
        if call.args[0][0].value not in self.fields:
            call.api.fail("No such field", call.context)
        return call.default_return_type


def plugin(version):
    return Fields
'''
MODELS = 'import local_settings\n\nFIELDS = ["price"]\n\ndef field(name: str) -> None: ...\n'


def check(box, *args):
    return box.check("--only=mypy", *args)


def pre_commit(entry):
    repo = "https://github.com/pre-commit/mirrors-mypy"
    return {".pre-commit-config.yaml": f"repos:\n- repo: {repo}\n  hooks:\n  - {entry}\n"}


def with_plugin(box, tools):
    files = {
        "src/shop/models.py": MODELS,
        "src/local_settings.py": "",
        "report.py": 'from shop.models import field\n\nfield("price")\n',
    }
    packages = shop(box, '[tool.mypy]\nplugins = ["fields"]\n', files, tools=tools)
    box.put(packages / "fields.py", PLUGIN)


def test_broken_importers_are_reported_and_old_errors_and_notes_are_not(box):
    files = {
        "run.py": CALLER,
        "tests/conftest.py": "from shop.prices import total as add\n",
        "tests/test_add.py": "from conftest import add\n\nadd(1)\n",
        "e2e/conftest.py": CALLER,
        "unrelated/broken.py": "def (\n",
        "legacy.py": DEBT,
    }
    shop(box, '[tool.mypy]\npretty = true\njunit_xml = "out.xml"\n', files, style="finder")
    box.put("src/shop/prices.py", f"import legacy\n{NEW_PRICES}{DEBT}reveal_type(debt)\n")
    report = check(box)
    paths = ["e2e/conftest.py", "run.py", "tests/test_add.py", "tests/test_prices.py"]
    assert places(report) == [(path, 3, "call-arg") for path in paths]
    assert (endings(report), litter(box)) == ([("ran", None)], [])


def test_a_new_test_finds_the_package_behind_an_import_hook(box):
    shop(box, "[tool.mypy]\n", style="finder", source="lib")
    box.put("tests/helpers.py", "")
    box.put("tests/test_new.py", f"import tests.helpers\n{CALLER}")
    report = check(box)
    assert (report["findings"], endings(report)) == ([], [("ran", None)])


def test_src_may_be_imported_as_a_package_although_it_is_none(box):
    box.commit({"mypy.ini": "[mypy]\n", "src/prices.py": PRICES})
    box.put("run.py", CALLER.replace("shop", "src").replace("(1)", "()"))
    assert places(check(box, "--all")) == [("run.py", 3, "call-arg")]


def test_a_plugin_imports_the_code_of_the_tree_that_is_checked(box):
    with_plugin(box, ["mypy"])
    box.put("src/shop/models.py", MODELS.replace("price", "cost"))
    report = check(box)
    assert (places(report), endings(report)) == ([("report.py", 3, "misc")], [("ran", None)])
    assert litter(box) == ["src/local_settings.py"]

    box.put("src/shop/models.py", f"import shop.missing\n{MODELS}")
    (finding,) = check(box)["findings"]
    assert finding["rule"] == "crash"
    assert "shop.missing" in finding["message"]


def test_a_plugin_in_a_nested_worktree_sees_a_renamed_field(box):
    with_plugin(box, ["mypy"])
    enter_worktree(box)
    box.put("src/local_settings.py", "")
    box.put("src/shop/models.py", MODELS.replace("price", "cost"))
    assert places(check(box)) == [("report.py", 3, "misc")]


def test_the_bundled_mypy_is_not_run_where_plugins_are_needed(box):
    with_plugin(box, [])
    box.put("src/shop/prices.py", NEW_PRICES)
    ((status, reason),) = endings(check(box))
    assert (status, "install mypy" in reason) == ("skipped", True)


def test_a_same_size_edit_within_one_second_gets_a_fresh_answer(box):
    box.commit({"mypy.ini": "[mypy]\n", "a.py": ""})
    for value, expected in (("123", []), ("'1'", [("a.py", 1, "assignment")])):
        os.utime(box.put("a.py", f"a: int = {value}\n"), (1e9, 1e9))
        assert places(check(box, "--all")) == expected


def test_a_syntax_error_is_a_finding_and_an_old_one_is_never_a_pass(box):
    box.commit({".mypy.ini": "[mypy]\n", "a.py": "import b\n", "b.py": ""})
    box.put("b.py", "a = = 1\n")
    assert set(places(check(box))) == {("b.py", 1, "syntax")}
    box.commit()
    box.put("a.py", f"import b\n{DEBT}")
    report = check(box)
    assert report["findings"] == []
    assert "stopped at an existing error in b.py:1" in endings(report)[-1][1]


def test_configured_files_are_the_targets_and_a_changed_config_alone_runs_them(box):
    untyped = "def f(a): ...\n"
    config = "[mypy]\nfiles = app\n"
    box.commit({"api/setup.cfg": config, "api/app/a.py": untyped, "api/other.py": untyped})
    box.put("api/setup.cfg", f"{config}disallow_untyped_defs = True\n")
    assert places(check(box)) == [("api/app/a.py", 1, "no-untyped-def")]


def test_a_renamed_module_breaks_its_importers(box):
    files = {"shop/__init__.py": "", "shop/prices.py": PRICES + DEBT, "run.py": CALLER}
    box.commit({"mypy.ini": "[mypy]\nexclude = ^old/\n", "old/run.py": CALLER} | files)
    box.git("mv", "shop/prices.py", "shop/costs.py")
    assert places(check(box)) == [("run.py", 1, "import-not-found")]


def test_a_pre_commit_entry_gives_its_args_and_files_but_installs_nothing(box):
    args = "[--disallow-untyped-defs, --install-types, --non-interactive]"
    box.commit(pre_commit(f"{{id: mypy, args: {args}, exclude: ^docs/}}"))
    for path in ("-a é.py", "docs/conf.py"):
        box.put(path, "def f(a): ...\n")
    assert places(check(box, "--all")) == [("-a é.py", 1, "no-untyped-def")]


def test_a_column_counts_characters_or_else_points_at_the_statement(box):
    box.commit({"mypy.ini": "[mypy]\n"})
    box.put("a.py", 'a: int = "é"\nif a:\n    b = "😀"; c: int = ""\n')
    assert [finding["column"] for finding in check(box, "--all")["findings"]] == [10, 5]


@pytest.mark.parametrize(
    "config", [{"mypy.ini": "strict"}, {"pyproject.toml": "[tool.mypy]\n="}, pre_commit("[mypy")]
)
def test_a_broken_config_is_a_failure_and_no_finding(box, config):
    box.commit(config)
    box.put("a.py", DEBT)
    report = check(box)
    assert (report["findings"], report["status"]) == ([], 2)


def test_a_relative_import_in_a_namespace_package_leads_to_its_caller(box):
    files = {"shop/prices.py": PRICES, "shop/web/cart.py": CALLER.replace("shop.", "..")}
    box.commit({"mypy.ini": "[mypy]\n"} | files)
    box.put("shop/prices.py", NEW_PRICES)
    assert places(check(box)) == [("shop/web/cart.py", 3, "call-arg")]


def test_an_exclude_that_ends_at_a_folder_and_hidden_folders_are_left_out(box):
    shop(box, "[tool.mypy]\nexclude = ['^old/$']\n", tools=["mypy"])
    for folder in ("old", ".scripts", "new"):
        box.put(f"{folder}/{folder.strip('.')}_job.py", DEBT)
    assert places(box.check("--only=mypy")) == [("new/new_job.py", 1, "assignment")]
