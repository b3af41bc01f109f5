import pytest


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.json", '\ufeff{"url": "http://a/*b*/"}\r\n'),
        ("empty.json", ""),
        ("records.json", '{"a": 1}\n{"a": 2}\n'),
        ("tsconfig.app.json", '{\n  // why\n  "a": ["//", /* b */ 1,],\n}'),
        (".vscode/settings.json", "// mine\n{}"),
        ("a.jsonc", '{"a": "\\"//",}'),
        ("a.yaml", "a: 1\n---\nb: &x 2\nc: *x\n...\n"),
        ("stack.yml", "a: !Ref b\nc: !!python/name:os.system ''\n"),
        ("ci.yml", "if: ${{ a && b }}\n"),
        ("chart/templates/a.yaml", '{{- if .Values.a }}\nb: "{{ c "d" }}"\n{{- end }}\n'),
        ("meta.yaml", "{% set a = 1 %}\nb: {{ a }}\n"),
        ("database.yml", "<% if a %>\nb: 1\n<% end %>\n"),
        ("values.yaml", "image: {{ name }}:{{ tag }}\n"),
        ("a.json", '{"port": {{ port }}}'),
        ("a.toml", "[a]\nb = 1\n"),
        ("a.toml", 'a = {\n  b = "\\e",\n}\nc = 07:30\n'),
        ("common/base.json", '{\n  // why\n  "compilerOptions": {},\n}'),
    ],
)
def test_valid_files_and_templates_are_silent(agent, path, text):
    result = agent.write(path, text)
    assert (result.agent, result.user) == ("", "")


@pytest.mark.parametrize(
    ("path", "text", "place"),
    [
        ("package.json", '{\n  // why\n  "a": 1\n}', "2:3 json"),
        ("a.json", '{"a": {"b": 1}}}', "1:16 json"),
        ("tsconfig.json", '{\n  /* é */ "a" 1\n}', "2:15 json"),
        ("a.yaml", "a: 1\n---\nb: [1\nc: 2\n", "4:2 yaml"),
        ("a.json", '["NaN", NaN]', "1:9 json"),
        ("ci.yml", "tags: pattern={{version}}\n b: 1\n", "2:3 yaml"),
        ("a.yaml", "a: *nowhere\n", "1:4 yaml"),
        ("a.yaml", "a: &b.c 1\nd: *b.c\ne: *.js\n", "3:1 yaml"),
        ("a.yaml", "é: 1\nb: \x01\n", "2:4 yaml"),
        ("play.yml", 'a: "{{ b }}"\n c: 1\n', "2:2 yaml"),
        ("ci.yml", "if: ${{ a }}\n\tb: 1\n", "2:1 yaml"),
        ("a.toml", "a = 1\nb = \n", "2:5 toml"),
        ("a.toml", "a = 1\nb = [1,\n", "2:1 toml"),
    ],
)
def test_a_syntax_error_blocks_at_its_position(agent, path, text, place):
    result = agent.write(path, text)
    assert result.blocked
    assert f"\n{path}:{place} Invalid" in result.agent


def test_a_file_that_was_already_broken_can_be_edited(box, agent):
    box.commit({"a.json": '{\n"a": 1,\n"b": oops\n}'})
    assert agent.edit("a.json", '"a": 1,', '"a": 1,\n"c": 2,').agent == ""


def bases(box):
    return [(item["path"], item["basis"]) for item in box.check()["findings"]]


@pytest.mark.parametrize("name", ["../common/base", "./../common/base.json", "@a/common/base.json"])
def test_what_a_tsconfig_extends_may_have_comments_and_its_neighbour_may_not(box, name):
    box.commit(
        {
            "web/tsconfig.app.json": f'{{"extends": ["{name}"]}}',
            "common/package.json": '{"name": "@a/common"}',
            "common/base.json": '{"extends": "./sources.json"}',
        }
    )
    for file in ("sources", "other"):
        box.put(f"common/{file}.json", '{"include": ["src",]} // why')
    assert bases(box) == [("common/other.json", "proof")]


def test_a_comment_is_a_guess_unless_the_reader_is_known_to_refuse_it(box):
    for path in ("package.json", "settings.json"):
        box.put(path, "// why\n{}")
    assert bases(box) == [("package.json", "proof"), ("settings.json", "guess")]
