import pytest

from oracles.core.globs import matches


@pytest.mark.parametrize(
    ("globs", "path", "expected"),
    [
        (["vendor/**"], "vendor/a/.b.py", True),
        (["vendor/**"], "src/vendor/a.py", False),
        (["build"], "pkg/build/a.py", True),
        (["/build/"], "pkg/build/a.py", False),
        (["./build"], "build/a.py", True),
        (["*.{js,ts}"], "src/a.ts", True),
        (["src/*.py"], "src/deep/a.py", False),
        (["src", "!src/keep.py"], "src/keep.py", False),
        ([], "a.py", False),
    ],
)
def test_globs_read_as_in_gitignore(globs, path, expected):
    assert matches(path, globs) is expected


@pytest.mark.parametrize(
    ("glob", "path", "expected"),
    [
        ("src/**/*.[jt]s?(x)", "src/a/b.ts", True),
        ("src/**/*.[jt]s?(x)", "src/b.jsx", True),
        ("src/**/*.[jt]s?(x)", "src/b.json", False),
        ("@(src|lib)/*.js", "lib/a.js", True),
        ("app/*(shop)/page.js", "app/my(shop)/page.js", True),
    ],
)
def test_an_extended_glob_matches_as_in_the_shell_and_as_plain_text(glob, path, expected):
    assert matches(path, [glob]) is expected
