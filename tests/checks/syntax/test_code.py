import pytest

from tests.sandbox import places

VALID = {
    "a.js": "export const tag = (n) => <p>R&D && {Math.round(n)}</p>;\n",
    "a.d.ts": "export type Find = (string) => object; export const a = Math.round(n);\n",
    "a.ts": 'export const load = (n: number) => real<typeof import("./b")>(Math.round(n));\n',
    "a.tsx": "export const Tag = <T,>({ n }: P<T>) => <p>{`${round(n)}`}</p>;\n",
    "a.go": 'package a\n\nvar empty = ``\n\nfunc f(n int) {\n\tuse(new("x"), round(n))\n}\n',
    "a.rs": 'fn f(n: f32) -> f32 {\n    println!(":)");\n    round(n)\n}\n',
    "A.java": "class A {\n  long f() {\n    return Math.round(n);\n  }\n}\n",
    "a.kt": "fun f(): Int {\n    val a = round(n)\n    return a\n}\n",
    "B.cs": "class B : I\n#if NEW\n  , J\n#else\n  , K\n#endif\n{\n  int a = Round(n);\n}\n",
    "A.cs": 'class A {\n  void F() {\n    all = [type];\n    Use($"{a}", Round(n));\n  }\n}\n',
    "a.rb": 'def f\n  puts "#{%w[a b]}"\n  round(n)\nend\n',
    "a.php": "<ul>\n<?php if ($a): ?>\n<li>it's <?= round(n) . '?>' ?></li>\n<?php endif ?>\n",
}
TOO_NEW = "class A {\n  int a = 1 <=> 2;\n  int b = Math.round(n);\n}\n"


@pytest.mark.parametrize("path", VALID)
def test_a_dropped_bracket_blocks_on_its_line(agent, path):
    text = VALID[path]
    assert agent.write(path, text).agent == ""
    result = agent.edit(path, "ound(n)", "ound(n")
    line = text[: text.rindex("(n)")].count("\n") + 1
    assert result.blocked
    assert f"{path}:{line}:" in result.agent


def test_any_error_blocks_in_a_file_that_parsed(box, agent):
    box.commit({"a.rb": VALID["a.rb"]})
    assert agent.edit("a.rb", "end\n", "").blocked


def test_a_new_file_blocks_only_for_a_bracket(box):
    box.commit()
    box.put("A.java", TOO_NEW)
    box.put("B.java", VALID["A.java"].removesuffix("}\n"))
    found = [(item["path"], item["severity"], item["basis"]) for item in box.check()["findings"]]
    assert found == [("A.java", "advise", "guess"), ("B.java", "block", "guess")]


def test_a_file_that_the_grammar_never_read_is_left_alone(box, agent):
    box.commit({"A.java": TOO_NEW})
    assert agent.edit("A.java", "class A {", "class A {\n  int c = 3 <=> 4 <=> 5;").agent == ""


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("testdata/a.go", "package a\n\nfunc (\n"),
        ("templates/a.java", "class {{ name }} { {% if a %}\n"),
        ("a.js", "// @flow\nconst a: ?number = f(;\n"),
        ("de.ts", '<?xml version="1.0"?>\n<TS>:)</TS>\n'),
        ("a.blade.php", "@if ($a)\n<p>:)</p>\n@endif\n"),
    ],
)
def test_what_is_not_plain_code_is_silent(agent, path, text):
    assert agent.write(path, text).agent == ""


BODY = "function a() {\n  first();\n  second();\n}\n"


@pytest.mark.parametrize(
    "comment",
    [
        "// ... rest of the function unchanged ...",
        "// ... existing code ...",
        "/* Rest of the code remains the same */",
        "// (other methods as before)",
        "// implementation omitted for brevity",
        "// rest unchanged",
    ],
)
def test_a_comment_in_place_of_code_blocks(box, agent, comment):
    box.commit({"a.js": BODY})
    result = agent.edit("a.js", "second();", comment)
    assert result.blocked
    assert "a.js:3:3 elided-code" in result.agent


def test_elided_python_is_found_too(box):
    box.commit({"a.py": "def a():\n    return 1\n\n\ndef b():\n    return 2\n"})
    box.put("a.py", "def a():\n    return 3\n\n\n# ... the other functions stay the same\n")
    assert places(box.check()) == [("a.py", 5, "elided-code")]


@pytest.mark.parametrize(
    "new", ["// rest unchanged\n  second();", "// The caller now leaves the rest unchanged."]
)
def test_a_comment_that_stands_for_no_code_passes(box, agent, new):
    box.commit({"a.js": BODY})
    assert agent.edit("a.js", "second();", new).agent == ""
