"""The readers of documents, of other tools' files and output, and of leaks."""

import json
import tomllib

from hypothesis import example, given
from hypothesis import strategies as st

from oracles.checks import output_parsers
from oracles.checks.base import Tree
from oracles.checks.context import RunContext
from oracles.checks.rules.rule_files import Reader
from oracles.checks.tamper import configs, suppressions
from oracles.config.settings import Settings
from oracles.core.change import Change, Source
from oracles.documents import frontmatter, markdown
from oracles.documents.normalize_code import normalize
from oracles.leaks import pii, secrets
from oracles.leaks.mask import mask
from oracles.system.process import Completed
from tests.faults.fuzz.strategies import CONFIG, FEW, as_toml, soup, spoiled
from tests.sandbox import github_token, notebook

YAML = (
    *("---\n", "...\n", "id: a\n", "a: ", "- ", "  ", "[", "]", "{", "}", "'", '"', "&a ", "*a"),
    *("? ", "|\n", " #", "!!int ", ": ", ",", "%", "\\U", "\\UFFFFFFFF", "\\ud83d", "\n"),
)


@example("[\r\r\r", "")
@example('"\\ud83d"', "")
@given(soup(*YAML), soup(*YAML, most=4))
def test_any_frontmatter_has_its_lines_within_the_text_and_fields_that_can_be_printed(block, rest):
    text = f"---\na: {block}\n---\n{rest}"
    front, count = frontmatter.parse(text), text.count("\n") + 1
    places = [front.length, *front.lines.values(), *(front.error or ())[:1]]
    assert all(0 <= line <= count for line in places)
    assert all(front.text(key).encode().decode() == front.text(key) for key in front.fields)


VALUE = soup(*YAML, "word", "no", "1", "*", most=6)


@given(st.dictionaries(st.sampled_from("abc"), VALUE | st.lists(VALUE, max_size=2), min_size=1))
def test_frontmatter_that_we_write_reads_back_the_same(fields):
    front = frontmatter.parse(frontmatter.render(fields) + "Body\n")
    assert (front.fields, front.error) == (fields, None)


@given(
    soup(
        "# a",
        "## b",
        "===",
        "---",
        "```",
        "    c",
        "- d",
        "> # e",
        "<!--",
        "-->",
        "`",
        "",
        between="\n",
    )
)
def test_sections_nest_and_no_heading_is_code(text):
    lines = text.split("\n")
    found = markdown.read(lines)
    for index, section in enumerate(found.sections):
        assert section.start < section.body <= section.end <= len(lines)
        assert section.start not in found.code
        for later in found.sections[index + 1 :]:
            inside = later.end <= section.end and later.level > section.level
            assert later.start >= section.end or inside
    assert list(map(len, markdown.without_comments(text).split("\n"))) == list(map(len, lines))


STATEMENTS = st.lists(st.sampled_from(["a = 1", 'b = "# x // y"', "c = [1, 2]"]), max_size=5)


@given(
    st.sampled_from([(".py", "#"), (".ts", "//"), (".toml", "#"), (".sql", "--")]),
    STATEMENTS,
    st.text("a \"'#/*", max_size=6),
)
def test_the_essence_of_code_ignores_comments_and_nothing_else(language, statements, remark):
    suffix, sign = language

    def of(lines):
        return normalize(Source(f"a{suffix}", "".join(f"{line}\n" for line in lines)))

    assert of(f"{line}  {sign} {remark}\n" for line in statements) == of(statements)
    assert of([*statements, "d = 2"]) != of(statements)


CODE = soup(
    *(
        "x = 1",
        "\n",
        "\n",
        "# noqa",
        ": E501",
        "# type: ignore",
        "[",
        "]",
        "// @ts-ignore",
        " -- why",
    ),
    *(
        "/* eslint-disable",
        "*/",
        "#[allow(",
        "dead_code",
        ")",
        "//nolint",
        "@pytest.mark.skip",
        "(",
    ),
    *(
        "it.skip(",
        "t.Skip(",
        "'",
        '"',
        "# shellcheck disable=",
        "<script>",
        "</script>",
        "#[ignore]",
    ),
    most=12,
)
SOURCES = st.sampled_from(
    ["test_a.py", "a.test.ts", "a.rs", "a_test.go", "a.sh", "a.vue", "a.ipynb", "a.yml"]
)


@given(SOURCES, CODE)
def test_suppressions_lie_within_the_text_and_are_not_new_once_shifted(path, code):
    def source(text):
        return Source(path, notebook(f"\n{text}") if path.endswith(".ipynb") else text)

    new = source(code)
    for finding in suppressions.find([Change.between(None, new)]):
        assert 1 <= finding.span.line <= len(new.lines)
    assert (
        list(suppressions.find([Change.between(source(f"\n{code}"), source(f"\n\n{code}"))])) == []
    )


LINTS = tomllib.loads("""
[tool.ruff]
exclude = ["a"]
line-length = 80
lint = {select = ["E"], ignore = ["E5"], per-file-ignores = {"a.py" = ["F"]}}
[tool.mypy]
strict = true
exclude = "a"
overrides = [{module = ["a"], ignore_errors = true, disable_error_code = ["misc"]}]
[tool.pyright]
typeCheckingMode = "strict"
executionEnvironments = [{root = "a", reportAny = "none"}]
[tool.ty]
rules = {a = "error"}
overrides = [{include = ["a"], rules = {a = "ignore"}}]
""")
HOOK = {"hooks": [{"type": "command", "command": "oracles-hook", "timeout": 30}], "matcher": "Edit"}
RULES = {"rules": {"a": ["error", {}], "b": "warn"}}
CONFIGS = {
    "pyproject.toml": LINTS,
    "oracles.toml": CONFIG,
    "Cargo.toml": {"lints": {"clippy": {"all": {"level": "deny"}}}, "workspace": {"lints": {}}},
    "tsconfig.json": {"extends": ["./a"], "compilerOptions": {"strict": True}, "exclude": ["a"]},
    ".eslintrc.json": {"extends": ["a"], "overrides": [{"files": ["a"], **RULES}], **RULES},
    "biome.json": {"linter": {"rules": {"style": {"a": {"level": "error"}}}}, "overrides": [{}]},
    ".claude/settings.json": {"hooks": {"Stop": [HOOK]}, "env": {"ORACLES_DISABLE": "0"}},
    ".pre-commit-config.yaml": {"repos": [{"hooks": [{"id": "a", "stages": ["manual"]}]}]},
    ".secrets.baseline": {"results": {"a.py": [{"hashed_secret": "0", "is_secret": False}]}},
    "sgconfig.yml": {"ruleDirs": ["rules"]},
    ".oracles/rules/a.yml": {"id": "a", "severity": "error", "files": ["a"], "rule": {"kind": "b"}},
}


@given(st.data(), st.sampled_from(list(CONFIGS)))
def test_a_spoiled_config_is_compared_without_a_fault_and_is_no_weaker_than_itself(box, data, path):
    def source(value, ending=""):
        if path.endswith(".toml") and isinstance(value, dict):
            return Source(path, "".join(f"{k} = {as_toml(v)}\n" for k, v in value.items()) + ending)
        return Source(path, json.dumps(value) + ending)

    def losses(before, after):
        context = RunContext(box.root, box.env, Settings())
        return [item.rule for item in configs.find([Change.between(before, after)], context)]

    valid, odd = CONFIGS[path], data.draw(spoiled(CONFIGS[path]))
    said = losses(source(valid), source(odd)) + losses(source(odd), source(valid))
    assert set(said) <= {"weakened-check", "hooks-off"}
    assert losses(source(odd), source(odd, "\n")) == []


@FEW
@example('"\\UFFFFFFFF"')
@given(soup(*YAML))
def test_a_rule_file_gives_documents_that_stand_alone_or_a_defect_that_names_it(box, text):
    def read(content):
        reader = Reader(RunContext(box.root, box.env, Settings()))
        return list(reader.documents([box.put("rules/a.yml", content).parent])), reader.defects

    documents, defects = read(f"id: a\nb: {text}")
    assert documents or defects
    assert all(defect.text.startswith("rules/a.yml: ") for defect in defects)
    for document in documents:
        assert [item.id for item in read(document.text)[0]] == [document.id]


def parsed(box, parser, output):
    box.put("a.py", "")
    tree = Tree(box.root, box.root, box.folder, ("a.py",))
    completed = Completed("own", 1, output.encode(errors="replace"), b"")
    return list(output_parsers.PARSERS[parser]("own", completed, tree, box.root))


@given(soup("a.py", ":", "1", "0", "error", "\x1b[1m", "../", "x" * 300, ":1:", "9" * 5000, most=8))
def test_no_other_line_of_a_commands_output_hides_a_finding(box, noise):
    findings = parsed(box, "lines", f"{noise}\na.py:2:3: wrong\n")
    assert (findings[-1].span.line, findings[-1].message) == (2, "wrong")
    assert all(item.path == "a.py" and item.span.line >= 1 for item in findings)


PLACE = {"artifactLocation": {"uri": "a.py"}, "region": {"startLine": 1, "startColumn": 1}}
RESULT = {"ruleId": "a", "message": {"text": "b"}, "locations": [{"physicalLocation": PLACE}]}


@FEW
@example(RESULT | {"ruleId": 7})
@given(spoiled(RESULT))
def test_spoiled_sarif_gives_sound_findings_or_an_error_that_the_engine_expects(box, result):
    try:
        findings = parsed(box, "sarif", json.dumps({"runs": [{"results": [result]}]}))
    except (ValueError, LookupError, TypeError, AttributeError):
        return
    for item in findings:
        assert all(isinstance(text, str) for text in (item.rule, item.message, item.path))
        assert min(item.span.line, item.span.column) >= 1


AROUND = soup(
    *("password", "token", " = ", ": ", '"', "'", "https://", "a:b@", "-----BEGIN ", "x", "4111 "),
    *("Bearer ", "${", "}", "#", "a@b.fr", "+33 6 ", "12", "-", "FR76", "(", ")"),
    most=10,
)


@FEW
@given(AROUND, AROUND, st.sampled_from(["a.py", "a.yml", ".env", "a.md", "a.ipynb"]))
def test_a_token_is_found_and_masked_whatever_stands_around_it(before, after, path):
    token = github_token()
    text = f"{before} {token} {after}"
    start = len(before) + 1
    assert any(item.start <= start + 4 < item.end for item in secrets.find(text, path))
    assert token[4:16] not in mask(text)
    assert token[4:16] not in mask(f"`{token[:20]}...` is unused", quoting=text)


@given(AROUND)
def test_masking_changes_a_text_only_if_it_holds_something(text):
    spans = [*secrets.spans(text), *pii.spans(text)]
    assert all(0 <= start < end <= len(text) for start, end in spans)
    assert (mask(text) == text) == (not spans)
