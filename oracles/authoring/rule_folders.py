"""Where rules and their examples are kept, so that plain ast-grep finds them too."""

import os
from dataclasses import dataclass
from pathlib import Path

from oracles.checks.rules import discover
from oracles.checks.rules.discover import CONFIG_NAMES, OWN_FOLDER, RULES_FOLDER
from oracles.checks.rules.examples import ExamplesFolder, configured_examples
from oracles.checks.rules.rule_files import Reader
from oracles.checks.workspace import Workspace
from oracles.core.errors import OraclesError
from oracles.core.globs import VENDORED_FOLDERS
from oracles.system import dirs, safe_write


@dataclass(frozen=True)
class Home:
    """Where a new rule goes."""

    rules: Path
    examples: ExamplesFolder
    missing_config: dict[Path, str]
    """The sgconfig.yml to write, if there is none."""
    advice: tuple[str, ...]
    """What the existing sgconfig.yml lacks. We never edit it."""


def home(workspace: Workspace, *, personal: bool) -> Home:
    # Globs are relative to the config's folder, so the project's must be at its root.
    base = dirs.config(workspace.env) if personal else workspace.root
    parent = base if personal else base / OWN_FOLDER
    rules, examples = parent / RULES_FOLDER, ExamplesFolder.under(parent)
    rule_dir, test_dir = rules.relative_to(base), examples.path.relative_to(base)

    sgconfig = config_in(base)
    if sgconfig is None:
        text = f"ruleDirs:\n  - {rule_dir}\ntestConfigs:\n  - testDir: {test_dir}\n"
        return Home(rules, examples, {base / CONFIG_NAMES[0]: text}, ())

    config = Reader(workspace).config(sgconfig)
    rule_dirs = discover.named_folders(config, "ruleDirs", base)
    test_dirs = configured_examples(config, base)
    if not personal and rules not in rule_dirs:
        rules = next((folder for folder in rule_dirs if _is_local(folder, base)), rules)
    # Examples of a rule that plain ast-grep does not see would fail its test run.
    if not personal and rules in rule_dirs:
        usable = [folder for folder in test_dirs if _is_local(folder.path, base)]
        examples = min(usable, key=lambda folder: folder.path != examples.path, default=examples)

    missing = []
    if rules not in rule_dirs:
        missing.append(f"`{rule_dir}` under `ruleDirs`")
    if examples not in test_dirs:
        missing.append(f"`- testDir: {test_dir}` under `testConfigs`")
    advice = (f"For plain ast-grep, add {entry} in {sgconfig.name}." for entry in missing)
    return Home(rules, examples, {}, tuple(advice))


def config_in(folder: Path) -> Path | None:
    return next((folder / name for name in CONFIG_NAMES if (folder / name).is_file()), None)


def create(texts: dict[Path, str]) -> None:
    """Write new files, or none at all if one of them exists."""
    for path in texts:
        if os.path.lexists(path):
            raise OraclesError(f"{path} already exists, so nothing was written; move it away first")
    for path, text in texts.items():
        safe_write.create(path, text)


def _is_local(folder: Path, root: Path) -> bool:
    """Return false for a folder that is outside the project, vendored or in a submodule."""
    folder = folder.resolve()
    if not folder.is_relative_to(root):
        return False
    below_root = list(dirs.upwards(folder, root))[:-1]
    return not any(path.name in VENDORED_FOLDERS or (path / ".git").exists() for path in below_root)
