"""Asks Django what `makemigrations` would do, with no database, and writes the answer as JSON.

The project's own Python runs this file, in the folder of `manage.py`. It imports nothing of ours.
"""

from __future__ import annotations

import contextlib
import inspect
import json
import os
import runpy
import sys
import traceback
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch

answer: dict[str, Any] = {"configured": False, "forks": [], "changes": []}


def examine(*_: object) -> None:
    import django
    from django.conf import settings

    for database in settings.DATABASES.values():
        database["ENGINE"] = "django.db.backends.dummy"
    answer["configured"] = True
    django.setup()
    answer["forks"] = list(forks())
    if not answer["forks"]:
        answer["changes"] = list(changes())


def forks() -> Iterator[dict[str, Any]]:
    from django.db.migrations.loader import MigrationLoader

    loader = MigrationLoader(None, ignore_no_migrations=True)
    for app, heads in loader.detect_conflicts().items():
        module = sys.modules[loader.migrations_module(app)[0]]
        yield {"folder": module.__path__[0], "heads": sorted(heads)}


def changes() -> Iterator[dict[str, Any]]:
    """Run the real command, since a project may have replaced it with a more lenient one."""
    from django.core.management import call_command
    from django.db.migrations.autodetector import MigrationAutodetector
    from django.db.migrations.questioner import NonInteractiveMigrationQuestioner as Questioner

    found: dict[str, Any] = {}
    detect = MigrationAutodetector.changes

    def record(*args: Any, **options: Any) -> dict[str, Any]:
        found.update(detect(*args, **options))
        return {}

    # It would exit at a new field that has no default.
    for question in ("ask_not_null_addition", "ask_auto_now_add_addition"):
        setattr(Questioner, question, lambda *_: None)
    with patch.object(MigrationAutodetector, "changes", record):
        call_command("makemigrations", check_changes=True, dry_run=True, interactive=False)
    for app, migrations in found.items():
        for operation in (step for migration in migrations for step in migration.operations):
            yield {"app": app, "message": operation.describe(), **place(app, operation)}


def place(app: str, operation: Any) -> dict[str, Any]:
    from django.apps import apps

    config = apps.get_app_config(app)
    name = getattr(operation, "model_name", None) or getattr(operation, "name", "")
    with contextlib.suppress(LookupError, OSError, TypeError):
        model = config.get_model(name)
        return {"file": inspect.getfile(model), "line": inspect.getsourcelines(model)[1]}
    return {"file": getattr(config.models_module, "__file__", None) or "", "line": 1}


def main(output: str) -> None:
    sys.path[0], sys.argv = os.getcwd(), ["manage.py", "makemigrations", "--check"]
    try:
        # `manage.py` knows where the settings are, and may prepare the environment.
        with patch("django.core.management.execute_from_command_line", examine):
            runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")
    except Exception as error:
        frames = [
            [frame.filename, frame.lineno] for frame in traceback.extract_tb(error.__traceback__)
        ]
        if isinstance(error, SyntaxError) and error.filename:
            frames.append([error.filename, error.lineno])
        answer["error"] = f"{type(error).__name__}: {error}"
        answer["frames"] = frames
    finally:
        with open(output, "w", encoding="utf-8") as file:
            json.dump(answer, file)


if __name__ == "__main__":
    main(sys.argv[1])
