"""Builds local stand-ins for pre-commit's public hook repositories.

Each one installs the same tool at the same version from PyPI. Git is redirected to them, so the
project's `.pre-commit-config.yaml` stays as published, and the real pre-commit fills its store.
"""

import json

import yaml

_PYTHON = {"types_or": ["python", "pyi"]}
_RUFF = {"entry": "ruff check --force-exclude", **_PYTHON}

# By the last part of a repository's address: its package on PyPI, and its hooks.
_REPOS = {
    "black": ("black", {"black": {"entry": "black", **_PYTHON}}),
    "mirrors-mypy": ("mypy", {"mypy": {"entry": "mypy", "require_serial": True, **_PYTHON}}),
    "pre-commit-hooks": (
        "pre-commit-hooks",
        {
            "check-toml": {"entry": "check-toml", "types": ["toml"]},
            "check-yaml": {"entry": "check-yaml", "types": ["yaml"]},
            "end-of-file-fixer": {"entry": "end-of-file-fixer", "types": ["text"]},
            "trailing-whitespace": {"entry": "trailing-whitespace-fixer", "types": ["text"]},
        },
    ),
    "pyproject-fmt": (
        "pyproject-fmt",
        {"pyproject-fmt": {"entry": "pyproject-fmt", "files": r"(^|/)pyproject\.toml$"}},
    ),
    "pyupgrade": ("pyupgrade", {"pyupgrade": {"entry": "pyupgrade", "types": ["python"]}}),
    "ruff-pre-commit": (
        "ruff",
        {
            "ruff": _RUFF,
            "ruff-check": _RUFF,
            "ruff-format": {"entry": "ruff format --force-exclude", **_PYTHON},
        },
    ),
}


def build(config, folder, commit):
    """Build a repository for each one in `config`. Return the variables that redirect git."""
    public = [repo for repo in yaml.safe_load(config.read_text())["repos"] if "rev" in repo]
    redirects = {"GIT_CONFIG_COUNT": str(len(public))}
    for number, repo in enumerate(public):
        name = repo["repo"].rpartition("/")[2]
        _write(folder / name, *_REPOS[name], repo["rev"].removeprefix("v"))
        commit(folder / name, tag=repo["rev"])
        redirects[f"GIT_CONFIG_KEY_{number}"] = f"url.{folder / name}.insteadOf"
        redirects[f"GIT_CONFIG_VALUE_{number}"] = repo["repo"]
    return redirects


def _write(folder, package, hooks, version):
    folder.mkdir(parents=True)
    manifest = [
        {"id": name, "name": name, "language": "python", **keys} for name, keys in hooks.items()
    ]
    (folder / ".pre-commit-hooks.yaml").write_text(json.dumps(manifest))
    (folder / "pyproject.toml").write_text(
        f'[project]\nname = "stand-in"\nversion = "0"\ndependencies = ["{package}=={version}"]\n'
    )
