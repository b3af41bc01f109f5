import pytest

from tests import tools


@pytest.fixture(autouse=True)
def _prettier(box):
    tools.provide(box, "prettier")


def formatters(box, path):
    box.commit()
    box.put(path, "\n")
    return [outcome["oracle"] for outcome in box.check("--only=prettier,biome-format")["outcomes"]]


@pytest.mark.parametrize(
    ("path", "written", "left"),
    [
        ("app/a.ts", 'f( "é" );', 'f("é")\n'),
        ("a.css", "a{top:0}", "a {\n  top: 0;\n}\n"),
        ("a.md", "* a", "- a\n"),
    ],
)
def test_a_new_file_is_formatted_by_its_nearest_config(box, agent, path, written, left):
    box.commit({".prettierrc": "{}", "app/package.json": '{"prettier": {"semi": false}}'})
    agent.write(path, written)
    assert box.read(path) == left


def test_the_ignore_file_at_the_root_holds_for_a_package(box, agent):
    box.commit({".prettierignore": "app/out\n", "app/.prettierrc": "{}"})
    result = agent.write("app/out/a.js", "f( 1 )")
    assert (result.user, box.read("app/out/a.js")) == ("", "f( 1 )")


@pytest.mark.parametrize("path", ["a.ts", "a.css", "a.json"])
def test_a_text_that_does_not_parse_is_left_alone(box, agent, path):
    box.put(".prettierrc", "{}")
    assert (agent.write(path, "{  (").user, box.read(path)) == ("", "{  (")


@pytest.mark.parametrize(
    ("files", "path", "chosen"),
    [
        ({"biome.json": "{}"}, "a.ts", "biome-format"),
        ({"biome.json": "{}"}, "a.md", "prettier"),
        ({"biome.json": "{}", "app/.prettierrc": "{}"}, "app/a.ts", "prettier"),
        ({"biome.jsonc": '{"formatter": {"enabled": false,} /* lint only */}'}, "a.ts", "prettier"),
        (
            {
                "biome.json": '{"extends": ["./base.json"]}',
                "base.json": '{"css": {"formatter": {"enabled": false}}}',
            },
            "a.css",
            "prettier",
        ),
    ],
)
def test_beside_biome_exactly_one_formatter_takes_a_file(box, files, path, chosen):
    tools.provide(box, "biome")
    box.commit({".prettierrc": "{}", **files})
    assert formatters(box, path) == [chosen]
