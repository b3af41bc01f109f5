import pytest

from tests.sandbox import github_token, notebook, places

IGNORE = "// @ts-ignore\nwindow.field{} = 1;\n".format
IGNORES = {f"old{number}.ts": IGNORE(number) for number in range(3)}
BROKEN = {"tests/fixtures/a/in.json": "[1,", "tests/fixtures/b/in.json": "{]"}
LOG = "def {}(log, user):\n    log.info(user.{})\n".format
SPARK = 'rows = spark.table("a")\n'


@pytest.mark.parametrize(
    ("old", "path", "text"),
    [
        (IGNORES, "web/new é.tsx", IGNORE("")),
        ({"old.py": "a = 1  # NOQA\r\n" * 3}, "new.py", "b = 2  # noqa\n"),
        ({"a.test.js": 'it.skip("a", f);\n' * 3}, "b.test.js", 'it.skip("b", g);\n'),
        (IGNORES, "new.ts", IGNORE("").replace("ignore", "expect-error")),
        ({"old.py": LOG("old", "email") * 3}, "new.py", LOG("new", "email")),
        ({"load.py": SPARK}, "load.py", f"{SPARK}spark.stop()\n"),
        ({}, "main.ipynb", notebook("%run setup.ipynb", "print(LIMIT)")),
        ({}, "main.py", "# MAGIC %run ./setup\nprint(LIMIT)\n"),
        (BROKEN, "tests/fixtures/c/in.json", "{"),
        ({"testdata/a.py": "def", "testdata/b.py": "("}, "testdata/c.py", "class"),
    ],
)
def test_a_habit_stops_nobody_and_is_shown_to_the_user(box, agent, old, path, text):
    box.commit(old)
    edit, stop = agent.write(path, text), agent.end_turn()
    assert (edit.blocked, edit.agent, stop.blocked) == (False, "", False)
    assert path in stop.user
    report = box.check()
    assert report["status"] == 0
    assert {finding["basis"] for finding in report["findings"]} == {"guess"}


@pytest.mark.parametrize(
    ("old", "path", "text"),
    [
        ({"old.ts": IGNORE(1) + IGNORE(2)}, "new.ts", IGNORE("")),
        ({"old.ts": "// @ts-ignore the types are wrong\na();\n" * 3}, "new.ts", IGNORE("")),
        ({"old.ts": 'log("// @ts-ignore");\n' * 3}, "new.ts", IGNORE("")),
        ({"old.py": LOG("old", "email") * 3}, "new.py", LOG("new", "phone_number")),
        ({"old.py": LOG("old", "password") * 3}, "new.py", LOG("new", "password")),
        ({"third_party/old.ts": IGNORE(1) * 3}, "new.ts", IGNORE("")),
        ({"old.py": "import a  # noqa: F401\n" * 3}, "new.py", "b = 2  # noqa\n"),
        (IGNORES | {"oracles.toml": '[oracle.tamper]\nseverity = "block"'}, "new.ts", IGNORE("")),
        ({"load.py": SPARK}, "load.py", f"{SPARK}print(rwos)\n"),
        ({"load.py": SPARK}, "other.py", SPARK),
        ({"load.py": SPARK, "ruff.toml": ""}, "load.py", f"{SPARK}spark.stop()\n"),
        ({}, "main.ipynb", notebook("print(LIMIT)", "%run setup.ipynb")),
        ({}, "main.ipynb", notebook("# Use %run first", "print(LIMIT)")),
        (BROKEN, "config/app.json", "{"),
        (BROKEN | {"tests/fixtures/good.json": "{}"}, "tests/fixtures/good.json", "{"),
        ({"testdata/a.py": "def\nclass\n(\n"}, "testdata/c.py", "class"),
    ],
)
def test_what_only_resembles_a_habit_blocks(box, agent, old, path, text):
    box.commit(old)
    assert agent.write(path, text).blocked


def test_an_agent_cannot_make_a_habit_of_its_own(box, agent):
    box.commit()
    for path, text in IGNORES.items():
        agent.write(path, text)
    box.commit()
    assert agent.write("new.ts", IGNORE("")).blocked
    agent.write("load.py", SPARK)
    assert agent.write("load.py", f"{SPARK}spark.stop()\n").blocked


def test_a_few_bare_suppressions_are_found_among_many_with_a_code(box, agent):
    coded = {f"a{number}.py": "import a  # noqa: F401\n" for number in range(100)}
    box.commit(coded | {"z.py": "z = 1  # noqa\n" * 3})
    assert not agent.write("a.py", "b = 2  # noqa\n").blocked


def test_a_replay_and_a_base_judge_by_the_habits_of_their_time(box):
    box.commit({"README": ""})
    start = box.git("rev-parse", "HEAD")
    box.commit(BROKEN)
    box.commit({"tests/fixtures/c/in.json": "{"})
    assert {path for path, _, _ in places(box.check("--replay=2"))} == set(BROKEN)
    assert box.check("--base=HEAD~")["status"] == 0
    assert box.check(f"--base={start}")["status"] == 1


@pytest.mark.parametrize(
    ("path", "text", "basis"),
    [
        ("tests/fixtures/a.json", "{", "guess"),
        ("src/test/resources/a.toml", "[", "guess"),
        ("tests/a.yaml", "[", "guess"),
        ("tests/test_a.py", "def", "proof"),
        ("tests/fixtures/key.txt", github_token(), "proof"),
    ],
    ids=range(5),
)
def test_among_test_data_only_a_secret_is_proof(box, path, text, basis):
    box.commit()
    box.put(path, text)
    assert {finding["basis"] for finding in box.check()["findings"]} == {basis}
