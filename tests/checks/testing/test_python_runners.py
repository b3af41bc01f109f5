import pytest

from tests import python_projects, tools
from tests.sandbox import places
from tests.suites import check, configure, edit, messages, passes

RATES = "def double(n):\n    return n * 2\n"
TEST = "from shop import double\n\n\ndef test_double():\n    assert double(2) == 4\n"
OLD = "\n\ndef test_old():\n    assert double(0) == 1\n"
FILES = {
    "shop/__init__.py": "from .rates import (  # (all of it)\n    double,\n)\n",
    "shop/rates.py": RATES,
    "tests/test_rates.py": TEST,
}
BROKEN = [("tests/test_rates.py", 5, "broken")]


def project(box, files=None, *, has_pytest=True):
    box.commit({".gitignore": ".venv\n"} | FILES | (files or {}))
    return python_projects.environment(box, *(["pytest"] if has_pytest else []))


def with_django_and_coverage(packages):
    (packages / "runners.pth").write_text(str(tools.find("python-runners")))


def break_it(box, path="shop/rates.py"):
    edit(box, path, "* 2", "* 3")


def marking(mark):
    return f"open({str(mark)!r}, 'w').close()\n"


def test_only_the_newly_broken_test_is_reported_and_nothing_is_left(box):
    writes = "\n\ndef test_writes():\n    open('output.txt', 'w').close()\n"
    project(box, {"tests/test_rates.py": TEST + OLD + writes})
    edit(box, "shop/rates.py", "n * 2", "1 * n * 2")
    assert passes(check(box))

    break_it(box)
    report = check(box)

    assert places(report) == BROKEN
    assert messages(report).startswith("test_double failed: assert 6 == 4")
    assert "pytest tests/test_rates.py::test_double" in report["findings"][0]["remedy"]
    assert python_projects.litter(box) == []


@pytest.mark.parametrize("style", ["pth", "finder"])
def test_each_tree_imports_its_own_code_despite_an_editable_install(box, style):
    files = {path.replace("shop/", "src/shop/"): text for path, text in FILES.items()}
    python_projects.shop(box, files=files, tools=["pytest"], style=style)
    break_it(box, "src/shop/rates.py")

    assert places(check(box)) == BROKEN


def test_a_stale_installed_copy_does_not_hide_the_change(box):
    box.commit({path.replace("shop/", "src/shop/"): text for path, text in FILES.items()})
    box.commit({".gitignore": ".venv\n"})
    box.put(python_projects.environment(box, "pytest") / "shop/__init__.py", RATES)
    break_it(box, "src/shop/rates.py")

    assert places(check(box)) == BROKEN


def test_every_way_to_a_module_is_followed_and_other_tests_are_not_loaded(box):
    mark = box.folder / "loaded"
    program = "[sys.executable, '-c', open('tests/program.txt').read()]"
    project(
        box,
        {
            "tests/api/conftest.py": "import pytest, shop\nfour = pytest.fixture(name='four')"
            "(lambda: shop.double(2))\n",
            "tests/api/test_fixture.py": "def test_fixture(four):\n    assert four == 4\n",
            "tests/program.txt": "import shop; assert shop.double(2) == 4",
            "tests/test_cli.py": "import subprocess, sys\ndef test_cli():\n"
            f"    assert subprocess.call({program}) == 0\n",
            "shop/guide.py": '"""\n>>> from shop import double\n>>> double(1)\n2\n"""\n',
            "tests/test_guide.py": "import shop.guide\n",
            "tests/test_other.py": marking(mark),
        },
    )
    configure(box, '{runner = "pytest", args = ["-x", "--doctest-modules"]}')
    break_it(box)

    assert [path for path, _, _ in places(check(box))] == [
        *("shop/guide.py", "tests/api/test_fixture.py", "tests/test_cli.py", "tests/test_rates.py")
    ]
    assert not mark.exists()


def test_coverage_and_xdist_options_do_not_change_the_verdict(box):
    config = "[pytest]\naddopts = -p pytest_cov.plugin -p xdist.plugin -n 1\n"
    config += "  --cov=shop --cov-fail-under=100\n"
    with_django_and_coverage(project(box, {"pytest.ini": config}))
    box.put("shop/rates.py", RATES + "\n\ndef untested():\n    return 1\n")
    assert passes(check(box))

    break_it(box)
    assert places(check(box)) == BROKEN


def test_a_data_file_runs_everything_in_a_tree_that_has_git(box):
    test = (
        "import subprocess\ndef test_data():\n"
        "    name = subprocess.check_output(['git', 'ls-files', '*.csv']).strip()\n"
        "    assert open(name).read() == '1'\n"
    )
    project(box, {"tests/test_data.py": test, "rows.csv": "1"})
    box.put("rows.csv", "2")

    assert places(check(box)) == [("tests/test_data.py", 4, "broken")]


def test_a_document_that_no_code_names_runs_nothing(box):
    mark = box.folder / "loaded"
    project(box, {"conftest.py": marking(mark)})
    box.put("README.md", "# Shop\n")

    assert passes(check(box))
    assert not mark.exists()


@pytest.mark.parametrize("importer", ["tests/test_more.py", "conftest.py"])
def test_a_module_that_no_longer_loads_is_one_finding_at_its_cause(box, importer):
    project(box, {importer: TEST})
    box.put("shop/rates.py", RATES + "int('x')\n")
    report = check(box)

    assert places(report) == [("shop/rates.py", 3, "error")]
    assert "ValueError" in messages(report)


def test_an_old_failure_stays_old_when_it_moves_and_is_renamed(box):
    project(box, {"tests/test_rates.py": TEST + OLD})
    box.git("mv", "tests/test_rates.py", "tests/test_moved.py")
    edit(box, "tests/test_moved.py", "test_old", "test_renamed")

    assert passes(check(box))


def test_a_test_that_fails_only_after_another_is_no_flake(box):
    reader = "import shop.rates\ndef test_clean():\n    assert not hasattr(shop.rates, 'last')\n"
    project(box, {"tests/test_state.py": reader})
    edit(box, "shop/rates.py", "    return", "    globals()['last'] = n\n    return")

    assert places(check(box)) == [("tests/test_state.py", 3, "broken")]


def test_a_flaky_test_is_named_to_the_user_and_not_to_the_agent(box, agent):
    mark = box.folder / "tried"
    flaky = f"import os\ndef test_moody():\n    first = not os.path.exists({str(mark)!r})\n"
    flaky += f"    {marking(mark)}    assert not first\n"
    project(box, {"tests/test_rates.py": TEST + flaky})
    agent.write("shop/rates.py", RATES.replace("* 2", "* 3"))
    reply = agent.send("Stop")

    assert reply.blocked
    assert "test_double" in reply.agent
    assert "test_moody" not in reply.agent
    assert "test_moody is flaky" in reply.user + agent.send("Stop").user


def test_a_new_test_whose_service_is_down_is_a_skip(box):
    project(box)
    box.put("tests/test_db.py", "def test_db():\n    raise ConnectionRefusedError(111)\n")

    assert "lacks a service" in tools.skip_reason(check(box))


def test_a_new_test_that_cannot_start_like_all_the_others_is_a_skip(box):
    project(box, {"shop/rates.py": "import not_installed\n"})
    box.put("tests/test_more.py", TEST)

    assert "not_installed" in tools.skip_reason(check(box))


def test_a_crash_is_not_hidden_by_an_old_failure(box):
    project(box, {"tests/test_a.py": "from shop import double" + OLD})
    edit(box, "shop/rates.py", "    return", "    if n: import os; os._exit(7)\n    return")

    assert [rule for _, _, rule in places(check(box))] == ["error"]


def test_taking_the_oracle_out_of_the_config_is_tampering(box):
    box.commit({"oracles.toml": "[oracle.tests]\nenabled = true\n"})
    box.put("oracles.toml", "")

    assert "`tests` was switched off" in messages(box.check("--only=tamper"))


def test_a_runner_that_is_not_installed_is_a_skip(box):
    project(box, has_pytest=False)
    break_it(box)

    assert "No module named pytest" in tools.skip_reason(check(box))


def test_a_suite_that_hangs_is_a_skip(box):
    project(box, {"conftest.py": "import time\ntime.sleep(600)\n"})
    box.personal("[oracle.tests]\nenabled = true\ntimeout_s = 0.5\n")
    break_it(box)

    assert "ran out of time" in tools.skip_reason(check(box))


CASE = """\
from {} import TestCase
from shop import double
class Rates(TestCase):
    def test_double(self):
        self.assertEqual(double(2), 4)
    def test_old(self):
        for n in (0, 1):
            with self.subTest(n):
                self.assertEqual(double(0), n)
"""


def test_unittest_is_detected_and_reports_the_broken_test(box):
    project(box, {"tests/test_rates.py": CASE.format("unittest")}, has_pytest=False)
    break_it(box)
    report = check(box)
    assert places(report) == BROKEN
    assert messages(report) == "test_rates.Rates.test_double failed: AssertionError: 6 != 4"

    box.put("shop/rates.py", "import nowhere\n")
    assert places(check(box)) == [("shop/rates.py", 1, "error")]


def test_django_finds_a_break_that_a_test_reaches_only_through_a_url(box):
    files = {
        "manage.py": "import os, django.core.management as m\n"
        "os.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\nm.execute_from_command_line()\n",
        "settings.py": "SECRET_KEY = 'x'\nROOT_URLCONF = 'urls'\n"
        "DATABASES = {'default': {'ENGINE': 'django.db.backends.sqlite3', 'NAME': 'db'}}\n",
        "urls.py": "from django import http, urls\nimport shop\n"
        "urlpatterns = [urls.path('', lambda _: http.HttpResponse(shop.double(2)))]\n",
        "tests/__init__.py": "",
        "tests/test_rates.py": CASE.format("django.test"),
        "tests/test_page.py": "from django.test import TestCase\nclass Page(TestCase):\n"
        "    def test_page(self):\n        self.assertEqual(self.client.get('/').content, b'4')\n",
    }
    with_django_and_coverage(project(box, files, has_pytest=False))
    break_it(box)

    assert places(check(box)) == [("tests/test_page.py", 4, "broken"), *BROKEN]
    assert python_projects.litter(box) == []

    edit(
        box, "tests/test_page.py", "def test_page(self):", "@classmethod\n    def setUpClass(self):"
    )
    box.put("tests/test_page.py", box.read("tests/test_page.py") + "    def test(self): pass\n")
    remedies = [finding["remedy"] for finding in check(box)["findings"]]
    assert "Run `python manage.py test tests.test_page.Page`." in remedies


def test_a_projects_config_turns_it_on_only_once_trusted(box):
    box.personal("")
    project(box, {"oracles.toml": "[oracle.tests]\nenabled = true\n"})
    agent = box.agent()
    agent.write("shop/rates.py", RATES.replace("* 2", "* 3"))
    assert not agent.send("Stop").blocked

    assert "oracle.tests.enabled = true" in box.trust().stdout
    assert agent.send("Stop").blocked


def test_a_command_still_replaces_the_built_in_oracle(box):
    project(box)
    box.personal('[oracle.tests]\ncommand = ["grep", "-q", "* 2", "shop/rates.py"]\n')
    break_it(box)

    assert "`grep -q" in messages(check(box))


def test_two_suites_that_lack_the_same_thing_say_so_once(box):
    project(box, has_pytest=False)
    suite = '[[oracle.tests.suites]]\nrunner = "pytest"\nargs = ["-k", "{}"]\n'
    box.personal(f"[oracle.tests]\nenabled = true\n{suite.format('a')}{suite.format('b')}")
    break_it(box)

    assert tools.skip_reason(check(box)).count("No module named pytest") == 1
