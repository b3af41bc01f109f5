import pytest

from tests import tools
from tests.python_projects import OUR_PACKAGES, environment, litter
from tests.sandbox import BIN, places

MANAGE = """\
import os


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "config"
    from django.core.management import execute_from_command_line

    execute_from_command_line()


if __name__ == "__main__":
    main()
"""
SETTINGS = """\
INSTALLED_APPS = ["blog"]
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "db.sqlite3"}}
open("started.txt", "w")
"""
MODELS = """\
from django.db import models

from blog.limits import LONGEST


class Post(models.Model):
    title = models.CharField(max_length=LONGEST)
"""


def check(box):
    return box.check("--only=django-migrations")


@pytest.fixture
def site(box):
    files = {"manage.py": MANAGE, "config.py": SETTINGS, "blog/models.py": MODELS}
    for path, text in (files | {"blog/limits.py": "LONGEST = 9\n", "blog/__init__.py": ""}).items():
        box.put(f"back/{path}", text)
    box.put(environment(box) / "borrowed.pth", str(OUR_PACKAGES))
    make = (BIN / "python", "-B", "manage.py", "makemigrations", "blog")
    box.run(*make, cwd=box.root / "back", check=True)
    for name in ("db.sqlite3", "started.txt"):
        (box.root / "back" / name).unlink(missing_ok=True)
    box.commit({".gitignore": ".venv\n"})


def test_a_change_to_any_module_needs_its_migration_and_an_old_one_stays_old(box, site):
    box.put("back/blog/limits.py", "LONGEST = 10\n")
    assert places(check(box)) == [("back/blog/models.py", 6, "missing-migration")]
    box.commit()
    box.put("back/blog/models.py", MODELS + "    likes = models.IntegerField()\n")
    (finding,) = check(box)["findings"]
    assert finding["message"] == "blog has no migration for: Add field likes to post"
    assert finding["remedy"] == "Run `python back/manage.py makemigrations`."
    assert litter(box) == []


def test_a_fork_or_a_missing_parent_blocks(box, site):
    text = "from django.db import migrations\nclass Migration(migrations.Migration):\n"
    text += "    dependencies = [('blog', '0001_initial')]\n"
    box.commit({"back/blog/migrations/0002_a.py": text})
    box.put("back/blog/migrations/0002_b.py", text)
    assert places(check(box)) == [("back/blog/migrations/0002_b.py", 1, "multiple-heads")]
    box.put("back/blog/migrations/0002_b.py", text.replace("0001_initial", "0001_made_up"))
    (finding,) = check(box)["findings"]
    assert "0001_made_up" in finding["message"]


def test_settings_that_need_what_only_ci_has_are_a_skip(box, site):
    box.put("back/config.py", SETTINGS + "import os\nos.environ['ONLY_IN_CI']\n")
    assert "ONLY_IN_CI" in tools.skip_reason(check(box))


def revision(name, parent, labels=None):
    text = f"revision: str = {name!r}\ndown_revision = {parent!r}\nbranch_labels = {labels!r}\n"
    return {f"db/versions/{name}.py": text}


@pytest.mark.parametrize(
    ("old", "new", "heads", "blocks"),
    [
        ({}, revision("c", "b"), 1, False),
        ({}, revision("c", "a"), 2, True),
        ({}, revision("c", None), 2, True),
        ({}, revision("c", "a") | revision("d", ("b", "c")), 1, False),
        ({}, revision("c", None, ("reports",)), 2, False),
        (revision("c", "a"), revision("d", "c"), 2, False),
        (revision("c", "a"), revision("d", "a"), 3, True),
    ],
)
def test_only_a_further_alembic_head_without_a_label_blocks(box, old, new, heads, blocks):
    from alembic.script import ScriptDirectory

    box.commit({"db/env.py": ""} | revision("a", None) | revision("b", "a") | old)
    for path, text in new.items():
        box.put(path, text)
    expected = [(path, 1, "multiple-heads") for path in new if blocks]
    assert places(box.check("--only=alembic")) == expected
    assert len(ScriptDirectory(str(box.root / "db")).get_heads()) == heads
