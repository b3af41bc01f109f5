import pytest

from tests import tools
from tests.sandbox import places

UNTIDY = "package a\nfunc  F(){}\n"


@pytest.fixture(autouse=True)
def _gofmt(box):
    tools.provide(box, "gofmt")
    box.commit({"api/go.mod": "module a\n\ngo 1.999\n"})


def test_a_new_file_is_formatted_whichever_go_the_module_asks_for(box, agent):
    agent.write("api/a.go", UNTIDY)
    assert box.read("api/a.go") == "package a\n\nfunc F() {}\n"


def test_only_a_newly_unformatted_file_of_a_module_is_a_finding(box):
    box.commit({"api/legacy.go": UNTIDY})
    for path in ("api/legacy.go", "api/new.go", "api/testdata/a.go", "stray.go"):
        box.put(path, UNTIDY + "func G(){}\n")
    assert places(box.check("--only=gofmt")) == [("api/new.go", 2, "unformatted")]


def test_a_text_that_does_not_parse_is_left_alone(box, agent):
    text = "package a\nfunc  ("
    assert "gofmt" not in agent.write("api/a.go", text).user
    assert box.read("api/a.go") == text
