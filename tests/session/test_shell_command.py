import pytest
from hypothesis import given
from hypothesis import strategies as st

from oracles.session.shell_command import parse


@pytest.mark.parametrize(
    "command",
    [
        "ls -la && cat a.py | grep -n 'a > b' | head -5",
        "cd sub; git -C .. --no-pager log --oneline 2>&1",
        "sed -n '10,20p' a.py",
        "find . -name '*.py' 2>/dev/null\nwc -l < a.py",
        "LC_ALL=C sort -u a.txt",
    ],
)
def test_a_plainly_read_only_command_is_recognised(command):
    assert parse(command).is_read_only


@pytest.mark.parametrize(
    "command",
    [
        "echo a>b",
        "cat a >> b",
        "echo a >/dev/null.py",
        "cat <<EOF\nit's\nEOF",
        "ls\ntouch a",
        "ls # it's\ntouch a # it's",
        "ls & make",
        'echo "$(touch a)"',
        "echo `touch a`",
        "sed -n 1p -i a.py",
        "sed -n 'w b' a.py",
        "find . -exec rm {} ;",
        "sort -uo a a",
        "git diff --output=a",
        "git commit -m x",
        "git checkout main",
        "git apply a.patch",
        "cat a | tee b",
        "./ls",
    ],
)
def test_anything_else_may_write(command):
    assert not parse(command).is_read_only


@pytest.mark.parametrize(
    "command", ["echo a > ../w/a.py", 'tree="../w/a.py"; touch $tree', "# it's\nrm '../w/a.py'"]
)
def test_a_path_is_found_wherever_the_command_names_it(command):
    assert parse(command).paths == ["../w/a.py"]


@pytest.mark.parametrize(
    ("command", "detaches"),
    [("make &", True), ("(make &); ls", True), ("a & b & wait", False), ("a &> b && c", False)],
)
def test_a_command_detaches_only_if_it_leaves_something_running(command, detaches):
    assert parse(command).detaches is detaches


@given(st.text(alphabet="ab git-C'\"\\;&|<>()$#\n=/", max_size=40))
def test_any_text_can_be_asked_about(text):
    command = parse(text)
    assert not (command.is_read_only and command.opaque)
    assert all(isinstance(path, str) for path in command.paths)
