import pytest

CONFLICT = f"{'<' * 7} HEAD\nours\n{'=' * 7}\ntheirs\n{'>' * 7} main\n"


@pytest.mark.parametrize("path", ["notes.txt", "README.md", "Makefile"])
def test_markers_block(agent, path):
    result = agent.write(path, f"intro\n{CONFLICT}")
    assert f"{path}:2:1 conflict-marker" in result.agent
    assert f"{path}:6:1 conflict-marker" in result.agent


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.rst", f"Heading\n{'=' * 7}\n"),
        ("a.txt", f"{'>' * 20} a banner\n"),
        ("guide.md", f"```\n{CONFLICT}```\n"),
        ("a.patch", CONFLICT),
    ],
)
def test_lookalikes_and_quotations_are_silent(agent, path, text):
    assert agent.write(path, text).agent == ""


def test_resolving_one_of_two_conflicts_is_silent(box, agent):
    box.put("a.txt", CONFLICT * 2)
    assert agent.edit("a.txt", CONFLICT, "ours\n").agent == ""
