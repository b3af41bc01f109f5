"""Gives the command that a well-known GitHub action runs."""

import re
from collections.abc import Mapping

_SCRIPTS = {
    "actions-rs/cargo": "cargo {command} {args}",
    "actions-rs/clippy-check": "cargo clippy {args}",
    "actions-rust-lang/rustfmt": "cargo fmt --check",
    "astral-sh/ruff-action": "uvx ruff@{version} {args=check} {src=.}",
    "bnjbvr/cargo-machete": "cargo machete",
    "bufbuild/buf-lint-action": "buf lint {input}",
    "chartboost/ruff-action": "uvx ruff@{version} {args=check} {src=.}",
    "coactions/setup-xvfb": "{run}",
    "codespell-project/actions-codespell": (
        "codespell {--skip skip} {--ignore-words ignore_words_file} {--builtin builtin}"
        " {--ignore-words-list ignore_words_list} {--exclude-file exclude_file} {path=.}"
    ),
    "crate-ci/typos": "typos {--config config} {files=.}",
    "davidanson/markdownlint-cli2-action": "markdownlint-cli2 {--config config} {globs=./*.md}",
    "dominikh/staticcheck-action": "staticcheck ./...",
    "golangci/golangci-lint-action": "golangci-lint run {args}",
    "hadolint/hadolint-action": "hadolint {--config config} {dockerfile=Dockerfile}",
    "ibiqlik/action-yamllint": "yamllint {--config-file config_file} {file_or_dir=.}",
    "isort/isort-action": "isort {configuration=--check-only} {sort-paths=.}",
    "j178/prek-action": "prek run {extra-args}",
    "jakebailey/pyright-action": "pyright {--project project} {extra-args}",
    "ludeeus/action-shellcheck": "shellcheck {--severity severity} {scandir=.}",
    "nick-fields/retry": "{command}",
    "pre-commit/action": "pre-commit run {extra_args}",
    "psf/black": "uvx black@{version} {options=--check} {src=.}",
    "py-actions/flake8": (
        "flake8 {--ignore ignore} {--exclude exclude} {--max-line-length max-line-length}"
        " {args} {path=.}"
    ),
    "raven-actions/actionlint": "actionlint",
    "reviewdog/action-actionlint": "actionlint",
    "rhysd/actionlint": "actionlint",
    "zizmorcore/zizmor-action": "zizmor {--persona persona} {inputs=.}",
}
"""`{input=default}` is an input's value, and `{--option input}` adds the option if it has one."""

_INPUT = re.compile(r"\{(?:(?P<option>--[\w-]+) )?(?P<name>[\w-]+)(?:=(?P<default>[^}]*))?\}")
_SETS_UP = re.compile(r"^actions/|setup|install|cache|toolchain|checkout|harden|filter|artifact")


def script_of(action: str, inputs: Mapping[str, str]) -> str:
    """Return the action's script. One that we do not know is named, unless it only sets up."""
    name = re.split("[@:]", action.lower().removeprefix("docker://"))[0]

    def value(match: re.Match[str]) -> str:
        text = inputs.get(match["name"]) or match["default"] or ""
        if match["option"]:
            return f"{match['option']}='{text}'" if text else ""
        return text if match.string == match[0] else " ".join(text.split())

    if name in _SCRIPTS:
        return _INPUT.sub(value, _SCRIPTS[name])
    return "" if _SETS_UP.search(name) else f"uses: {name}"
