"""Lists the projects, and what the pipeline of each one runs."""

from dataclasses import dataclass

from benchmarks.ci_red.languages import JAVASCRIPT, PYTHON, Language


@dataclass(frozen=True)
class Project:
    name: str
    version: str
    language: Language
    tools: str
    """What the pipeline installs. Where it pins no version, one that the release passes with."""
    ci: tuple[str, ...]
    """The pipeline's commands, with tox and uv resolved to what they run."""
    sources: str
    tests: str
    """Both are globs."""


_ALL_HOOKS = "pre-commit run --all-files"

PROJECTS = (
    Project(
        "annotated-types",
        "0.8.0",
        PYTHON,
        tools="--requirement requirements/all.txt",
        ci=("make test", _ALL_HOOKS),
        sources="annotated_types/*.py",
        tests="tests/test_*.py",
    ),
    Project(
        "iniconfig",
        "2.3.1",
        PYTHON,
        tools="pytest==8.4.2 pytest-xdist==3.8.0 pre-commit==4.0.1",
        ci=("pytest testing --color=yes", _ALL_HOOKS),
        sources="src/iniconfig/*.py",
        tests="testing/test_*.py",
    ),
    Project(
        "pem",
        "23.1.0",
        PYTHON,
        tools="""
            certifi==2023.5.7 coverage==7.2.7 cryptography==41.0.1 mypy==1.4.0 pre-commit==3.3.3
            pretend==1.0.9 pyopenssl==23.2.0 pytest==7.3.2 service-identity==23.1.0
            twisted[tls]==22.10.0 types-pyopenssl==23.2.0.0
        """,
        ci=(
            "mypy src",
            "coverage erase && coverage run -m pytest",
            # Two lines of the file left out are covered only by the jobs that lack Twisted.
            "coverage combine && coverage report --fail-under=100 --omit=src/pem/__init__.py",
            _ALL_HOOKS,
            "mypy tests/typing",
        ),
        sources="src/pem/*.py",
        tests="tests/test_*.py",
    ),
    Project(
        "pino-abstract-transport",
        "3.0.0",
        JAVASCRIPT,
        tools="""
            @matteo.collina/tspl@0.2.0 @types/node@20.19.0 borp@0.20.2 husky@9.1.7 snazzy@9.0.0
            split2@4.2.0 standard@17.1.2 thread-stream@3.1.0 tsd@0.31.2
        """,
        ci=("npm run test-ci",),
        sources="index.js",
        tests="test/*.test.js",
    ),
)
