import pytest

from tests.sample_documents import MARKER, decision, spec
from tests.sandbox import places

CODE = {"src/cart/total.py": "x = 1\n"}

FRENCH = """\
\ufeff---\r
type: Spec\r
---\r
# Les règles d'achat\r
## 1. OBJECTIF\r
## Acteurs\r
Regles metier\r
-------------\r
| Code | Règle |\r
|---|---|\r
| **RG-ACH-01** | Une devise. |\r
### RG-ACH-02 : Remises\r
- au plus une\r
## Parcours utilisateur\r
## Modèle de données\r
## Intégration\r
## Cas limites\r
Voir RG-ACH-02.\r
"""


def found(box, files, *args):
    for path, text in files.items():
        box.put(path, text)
    report = box.check("--only=docs", *args)
    assert report["status"] != 2, report
    return places(report)


def test_a_project_without_documents_gets_no_docs_outcome(box, agent):
    box.commit({"README.md": "See `old.py`.\n", "old.py": "", "blog/a.md": "# A\n"})
    box.git("rm", "--quiet", "old.py")
    posts = {
        "blog/a.md": "---\ntype: post\nexpires: 2001-01-01\ntags: [a\n---\n[[Nowhere]]\n",
        "blog/b.md": "---\ntype: reference\nsidebar_position: 2\n---\n",
        "blog/c.md": "---\n\nA rule above, and text.\n",
    }
    result = [agent.write(path, text) for path, text in posts.items()] + [agent.send("Stop")]
    assert {(reply.agent, reply.user) for reply in result} == {("", "")}
    assert "docs" not in {outcome["oracle"] for outcome in box.check()["outcomes"]}


def test_headings_are_read_as_a_user_would(box):
    assert found(box, {"achat é.md": FRENCH}) == []
    fenced = FRENCH.replace("## Acteurs\r\n", "```\n## Acteurs\n```\n")
    assert found(box, {"achat é.md": fenced}) == [("achat é.md", 1, "missing-section")]


@pytest.mark.parametrize(
    ("front", "line"),
    [
        ("type: decision\ntags: [a\nmore: b\n---", 3),
        ("type: decision\ntags:\n  - a\n - b\n---", 5),
        ("type: decision\npaths:\n  - **/*.py\n---", 4),
        ("type: decision\nexpires: soon\n---", 3),
        ("type: decision\nexpires: 2030-02-30\n---", 3),
        ("type: decision\npaths: {a: b}\n---", 3),
        ("type: decision\n", 1),
    ],
)
def test_broken_frontmatter_is_a_finding_with_its_line(box, front, line):
    text = decision().replace("type: decision\n---", front)
    assert found(box, {"a.md": text}) == [("a.md", line, "frontmatter")]
    assert box.read("a.md") == text


def test_what_claude_code_accepts_is_not_broken(box):
    agent = "---\nname: a\ndescription: Use it: always. <example>user: 'go'</example>\n---\n"
    rule = "---\npaths: **/*.{py,ts}, src/**\n---\n"
    assert found(box, {".claude/agents/a.md": agent, ".claude/rules/a.md": rule, **CODE}) == []


def test_rules_need_codes_that_no_other_has(box):
    box.commit({"a.md": spec(), **CODE})
    rules = "- RG-ACH-01 Again.\n- RG-B-1 One.\n  - in detail\n- RG-B-1 Two.\n- No code."
    assert found(box, {"b.md": spec(rules=rules)}) == [
        ("b.md", 17, "duplicate-code"),
        ("b.md", 20, "duplicate-code"),
        ("b.md", 21, "rule-without-code"),
    ]


def test_a_context_has_a_managed_state_and_says_how_each_contradiction_stands(box):
    text = "---\ntype: context\n---\n## Current state\n## Contradictions\n- A, settled\n- B\n"
    assert found(box, {"a.md": text}) == [
        ("a.md", 4, "missing-marker"),
        ("a.md", 7, "missing-state"),
    ]
    assert found(box, {"a.md": text.replace("state", f"state\n{MARKER}") + "  (ouverte)\n"}) == []


def test_a_project_can_replace_a_type_and_add_one(box):
    types = '[spec]\nsections = [{en = ["Why"]}]\n[runbook]\nsections = [{fr = ["Étapes"]}]\n'
    files = {"a.md": "---\ntype: spec\n---\n## Why\n", "b.md": "---\ntype: runbook\n---\n"}
    assert found(box, {".oracles/types.toml": types, **files}) == [("b.md", 1, "missing-section")]
    box.put(".oracles/types.toml", '[spec]\nsections = [{en = ["Why"], optinal = true}]\n')
    assert 'did you mean "optional"' in box.oracles("check").stdout


def test_only_a_path_that_git_once_tracked_is_dead(box, agent):
    box.commit({"src/old.py": "", "lib/a b/x.py": "", "setup.py": "", **CODE})
    box.git("rm", "-r", "--quiet", "src/old.py", "lib", "setup.py")
    box.commit({"pkg/setup.py": "", "CLAUDE.md": "Debt: `src/old.py`.\n"})
    silent = (
        "`src/new.py`, and/or `src/cart/`, setup.py, https://example.com/src/old.py\n"
        "`src/old.py` was removed.\n```\nsrc/old.py\n```\n"
    )
    assert agent.edit("CLAUDE.md", "Debt", f"{silent}Debt").agent == ""
    for mention in ("run `python src/old.py -v`", "[it](src/old.py#L1)", "`lib/a b/x.py`", "lib/."):
        box.put("AGENT.md", "")
        result = box.agent().write("AGENT.md", f"See {mention}\n")
        assert (result.blocked, "AGENT.md:1" in result.agent) == (True, True), mention


def test_a_deletion_breaks_an_untouched_document_at_stop(box, agent):
    box.commit({"src/AGENT.md": "See `cart/total.py` and [[why]].\n", "why.md": "", **CODE})
    assert "dead" not in agent.bash("rm -r src/cart why.md", box.env).agent
    stopped = agent.send("Stop").agent
    assert "src/AGENT.md:1:6 dead-path" in stopped
    assert "dead-link" in stopped
    box.git("add", "--all")
    assert [rule for _, _, rule in found(box, {}, "--staged")] == ["dead-path", "dead-link"]


def test_wikilinks_are_followed_as_obsidian_does(box):
    box.commit(
        {"notes/Café Crème.md": "", "b.md": decision(extra="aliases: [Cents]\n"), "i.png": ""}
    )
    links = "[[café crème]] [[notes/Café Crème#H|it]] [[Cents]] ![[i.png]] `[[tool]]` [[#Here]]"
    assert found(box, {"CLAUDE.md": f"{links}\n[[Crème]]\n"}) == [("CLAUDE.md", 2, "dead-link")]


def test_a_rule_code_must_lead_to_a_rule(box):
    box.commit({"a.md": spec(), "CLAUDE.md": "Mind RG-ACH-01, UTF-8 and SHOP-12.\n", **CODE})
    assert found(box, {}, "--all") == []
    assert found(box, {"a.md": spec(rules="- RG-ACH-02 Other.")}) == [("CLAUDE.md", 1, "dead-code")]


def test_idle_paths_and_a_past_date_are_advice(box):
    text = decision(extra='paths: ["app/[id]/**", "src/{a,b}/**"]\nexpires: 2001-01-01\n')
    files = {"a.md": text, "app/[id]/page.tsx": ""}
    assert found(box, files) == [("a.md", 3, "idle-paths"), ("a.md", 4, "expired")]
    assert box.check("--only=docs")["status"] == 0


def test_only_a_new_module_is_asked_to_have_an_agent_md(box):
    box.commit({"oracles.toml": '[docs]\nmodules = ["src/*"]\n', **CODE})
    files = {"src/cart/a.py": "", "src/pay/deep/a.py": "", "src/top.py": ""}
    assert found(box, files) == [("src/pay/AGENT.md", 1, "missing-agent-md")]
    assert len(found(box, {}, "--all")) == 2


def test_budgets_advise_once_and_can_be_set(box, agent):
    assert agent.write(".claude/agents/a.md", "Do.\n" * 70).agent == ""
    result = agent.write(".claude/agents/a.md", "Do.\n" * 71)
    assert (result.blocked, "71 lines" in result.agent) == (False, True)
    assert agent.write(".claude/agents/a.md", "Do.\n" * 72).agent == ""
    files = {"oracles.toml": "[docs]\nagent_lines = 99\ncritical = 1\nclaude_md_lines = 1\n"}
    assert found(box, files | {"CLAUDE.md": "CRITICAL: a\nCRITICAL: b\n"}) == [
        ("CLAUDE.md", 1, "too-long"),
        ("CLAUDE.md", 1, "too-many-critical"),
    ]


@pytest.mark.parametrize(
    "front",
    [
        "name: Staging\ndescription: Where it is\ntype: reference",
        "type: person\ntags: [team]\ncreated: 2025-03-10",
        "id: SPEC-83\ntype: spec\nstatus: active",
        "author: A\nexpires: never",
        "openapi: 3.0.0\npaths:\n  /cart: {}",
    ],
)
def test_another_tools_use_of_our_words_is_left_alone(box, agent, front):
    result = agent.write("notes/a.md", f"---\n{front}\n---\n# A\n\n## Context\n\n[[Later]]\n")
    assert (result + agent.send("Stop")).agent == ""


def test_keys_of_its_own_do_not_hide_a_document_in_our_shape_or_in_the_vault(box):
    files = {
        "a.md": decision(extra="author: A\n").replace("## Revisit if", ""),
        ".oracles/memory/b.md": "---\ntype: reference\nauthor: A\n---\n## Fact\n",
    }
    assert found(box, files) == [(path, 1, "missing-section") for path in sorted(files)]


def test_old_debt_stays_old_when_its_document_or_module_moves(box):
    box.commit({"old.py": "", "oracles.toml": '[docs]\nmodules = ["src/*"]\n', **CODE})
    box.git("rm", "--quiet", "old.py")
    box.commit({"a/b.md": decision(choice="See `old.py`.")})
    box.git("mv", "a", "notes")
    box.git("mv", "src/cart", "src/basket")
    assert found(box, {}) == []
    assert found(box, {}, "--all", "src") == [("src/basket/AGENT.md", 1, "missing-agent-md")]
    assert found(box, {}, "--all", "notes") == [("notes/b.md", 8, "dead-path")]


def test_a_file_that_git_now_ignores_is_not_dead_in_a_fresh_checkout(box):
    box.commit({"dist/app.js": "", "local.toml": ""})
    box.git("rm", "-r", "--quiet", "dist", "local.toml")
    box.commit({".gitignore": "dist/\nlocal.toml\n"})
    assert found(box, {"CLAUDE.md": "The build writes `dist/`, as `local.toml` says.\n"}) == []


def test_a_path_behind_what_is_now_a_symlink_can_be_dead(box):
    box.commit({"lib/old.py": "", **CODE})
    box.git("rm", "-r", "--quiet", "lib")
    (box.root / "lib").symlink_to("src")
    assert found(box, {"CLAUDE.md": "See `lib/old.py`.\n"}) == [("CLAUDE.md", 1, "dead-path")]


def test_double_brackets_are_not_always_a_wikilink(box):
    text = "app/[[lang]]/ [[...slug]] [[tool.mypy.overrides]] [[1, 2]] [[{{date}}]] [[wikilinks]]"
    files = {"AGENT.md": f"{text} [[_TOC_]] [[Été]] [[.hidden]]\n", ".hidden.md": ""}
    assert found(box, files | {"E\u0301te\u0301.md": ""}) == []


def test_a_wikilink_blocks_only_if_its_note_was_removed(box, agent):
    box.commit({"Plan.md": "# Plan\n"})
    result = agent.write("a.md", decision(choice="See [[Plan]] and [[Not yet]]."))
    assert (result.blocked, "[[Not yet]]" in result.agent) == (False, True)
    assert not agent.send("Stop").blocked
    agent.bash("rm Plan.md", box.env)
    assert "[[Plan]]" in agent.send("Stop").agent


def test_a_project_may_keep_its_rules_in_plain_markdown(box):
    files = {"rules.md": "- BR-001 One currency.\n", "CLAUDE.md": "Mind BR-001\nand BR-002.\n"}
    assert found(box, files) == [("CLAUDE.md", 2, "dead-code")]


def test_dropping_an_alias_breaks_the_links_to_it(box):
    box.commit({"a.md": decision(extra="aliases: [Money]\n"), "AGENT.md": "[[Money]]\n"})
    assert found(box, {"a.md": decision()}) == [("AGENT.md", 1, "dead-link")]


def test_a_rules_paths_are_idle_only_if_claude_code_would_match_nothing(box):
    rule = '---\npaths: ["Cart/**", "./src/**"]\n---\nUse cents.\n'
    box.commit(CODE)
    box.put(".claude/rules/a.md", rule)
    (finding,) = box.check("--only=docs")["findings"]
    assert "./src/**" in finding["message"]


def test_a_document_and_a_symlink_to_it_are_one(box):
    (box.root / "CLAUDE.md").symlink_to("AGENTS.md")
    box.commit({"AGENTS.md": "See `old.py`.\n", "old.py": ""})
    box.git("rm", "--quiet", "old.py")
    assert found(box, {}) == [("AGENTS.md", 1, "dead-path")]
