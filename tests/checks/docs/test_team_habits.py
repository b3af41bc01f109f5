"""Documents that were not written for us: records, French templates, guides and copies."""

import pytest

from oracles.doctor import document_rows
from oracles.documents import projects
from oracles.engine import project_loader
from oracles.hosts.registry import agent_caller
from oracles.system import files
from tests.sample_documents import MARKER, TICKET, decision, record, spec
from tests.sample_vault import library
from tests.sandbox import places

VOCABULARY = ".oracles/vocabulary.toml"
CODE = {"src/cart/total.py": "x = 1\n"}
UNMARKED_SPEC = spec().split("---\n")[-1]


def found(box, *args):
    return places(box.check("--only=docs", *args))


def doctor(box):
    context = project_loader.open_project(box.root, box.root, box.env, agent_caller(box.env))
    return " ".join(f"{row.detail} {row.hint}" for row in document_rows.examine(context))


def test_a_record_is_not_held_to_our_sections_and_comes_with_its_code(box, agent):
    box.commit(CODE)
    front = '---\npaths: ["src/**"]\n---\n'
    assert not agent.write("adr/0001-a.md", front + record("Use floats", "Superseded")).agent
    assert not agent.write("adr/0002-b.md", front + record("Use cents", "Accepted")).agent
    heard = agent.edit("src/cart/total.py", "1", "2").agent
    assert ("Use cents" in heard, "Use floats" in heard) == (True, False)


def test_a_superseded_spec_neither_drifts_nor_keeps_its_codes(box):
    old = spec().replace("type: spec", "type: spec\nstatut: remplacée")
    box.commit({"old.md": old, **CODE})
    box.put("new.md", spec())
    box.put("src/cart/total.py", "x = 2\n")
    assert found(box) == []


def test_an_ambiguous_date_is_named_until_the_project_gives_the_order(box, agent):
    heard = agent.write("a.md", decision(extra="expire le: 03/04/2099\n")).agent
    assert "`expire le: 03/04/2099` is ambiguous: it may be 2099-03-04 or 2099-04-03" in heard
    box.put(VOCABULARY, 'date_order = "day-first"\n')
    assert found(box) == []


def test_a_project_adds_a_name_for_a_type_and_for_a_section(box):
    box.put(VOCABULARY, '[types]\nreference = ["fiche"]\n[sections]\nFact = ["Constat"]\n')
    box.put("a.md", "---\ntype: fiche\n---\n# A\n## Constat\n## Ce qui l'invaliderait\n")
    box.put("b.md", "---\ntype: Fiche\n---\n# B\n## Ce qui l'invaliderait\n")
    assert found(box) == [("b.md", 1, "missing-section")]


def test_a_broken_vocabulary_is_named_and_a_users_note_stays_protected(box, agent):
    box.commit({VOCABULARY: '[statuses]\nsuperceded = ["x"]\n', "a.md": TICKET})
    assert 'did you mean "superseded"' in doctor(box)
    assert agent.edit("a.md", "slow", "quick").denied


def test_doctor_names_unchecked_specs_until_their_folder_has_the_type(box):
    box.commit({"product/a.md": UNMARKED_SPEC, "lunch.md": "# Lunch\n\n## Rules\n\n- At noon.\n"})
    assert 'spec = ["/product/a.md"]' in doctor(box)
    assert "lunch" not in doctor(box)
    box.put(VOCABULARY, '[folders]\nspec = ["/product/a.md"]\n')
    box.put("product/a.md", UNMARKED_SPEC.replace("RG-ACH-01 ", ""))
    assert (doctor(box), [rule for *_, rule in found(box)]) == ("", ["rule-without-code"])


def test_doctor_names_the_projects_whose_documents_are_set_aside(box):
    box.personal('[memory]\nvault = "~/notes"\nproject = "shop"\n')
    for name in ("Shop", "Redesign"):
        box.put(box.home / f"notes/{name}.md", decision(extra=f"project: {name}\n"))
    assert doctor(box) == ""
    projects.register("Redesign", box.home / "notes")
    assert "this project is shop, so the documents of Redesign are neither" in doctor(box)


def test_agents_md_is_a_modules_guide_and_the_roots_is_not(box, agent):
    guides = {"src/cart/AGENTS.md": "Totals are in cents.\n", "AGENTS.md": "Be brief.\n"}
    box.commit({"oracles.toml": '[docs]\nmodules = ["src/*"]\n', "a.py": "x = 1\n"} | guides | CODE)
    assert found(box, "--all") == []
    assert agent.edit("a.py", "1", "2").agent == ""
    assert "in cents" in agent.edit("src/cart/total.py", "1", "2").agent
    assert found(box) == [("src/cart/AGENTS.md", 1, "drift")]


@pytest.mark.parametrize(
    ("settings", "templates"),
    [
        ({}, ["v/Templates/a.md"]),
        ({"templates.json": '{"folder": "Méta/"}'}, ["v/Méta/a.md"]),
        ({"plugins/templater-obsidian/data.json": '{"templates_folder": "Méta"}'}, ["v/Méta/a.md"]),
        ({"daily-notes.json": '{"template": "Day"}', "templates.json": "{"}, ["v/Day.md"]),
    ],
)
def test_templates_are_what_obsidian_names(box, settings, templates):
    box.put("oracles.toml", '[memory]\nvault = "v"\n')
    for name, text in settings.items():
        box.put(f"v/.obsidian/{name}", text)
    paths = ["v/Templates/a.md", "v/Méta/a.md", "v/Day.md", "v/Days.md", "docs/templates/a.md"]
    always = ["doc/adr/template.md", "adr/templates/short.md", "adr-template-bare.md"]
    always += ["doc/decision-template.md", "doc/template-adr.md"]
    others = ["doc/adr/0007-template-engine.md", "doc/adr/0008-mail-template.md"]
    assert list(filter(library(box).is_template, paths + always + others)) == templates + always


def test_a_template_that_no_setting_names_is_known_by_its_folder_or_title(box):
    box.put("oracles.toml", '[memory]\nvault = "v"\n')
    box.put("v/99 - Templates/a.md", decision("Title"))
    box.put("v/Meta/b.md", decision("{{title}}", extra="expires: {{date}}\n"))
    box.put("v/Meta/c.md", decision("<% tp.file.title %>"))
    box.put("v/d.md", decision("Use Jinja", "```\n# {{title}}\n```"))
    assert ([doc.path for doc in library(box).decisions], found(box)) == (["v/d.md"], [])


def test_a_rule_and_its_copy_are_kept_equal_either_way(box, agent):
    rule, skill = ".claude/rules/tables.md", ".claude/skills/db/SKILL.md"
    box.commit({rule: "Use ids.\n", skill: "---\nname: db\n---\n\nUse ids.\n"})
    box.commit({".claude/skills/ship/SKILL.md": "Tag it.\n"})
    heard = agent.edit(skill, "ids", "keys")
    assert (heard.blocked, f"{rule} was a copy" in heard.agent) == (False, True)
    assert agent.edit(rule, "ids", "keys").agent == ""
    assert found(box) == []
    box.put(rule, "Use names.\n")
    assert [name for *_, name in found(box)] == ["stale-copy"]


def test_a_note_with_bare_carriage_returns_is_checked_and_protected(box, agent):
    box.commit({"a.md": TICKET.replace("\n", "\r")})
    assert agent.edit("a.md", "slow", "quick").denied
    assert not agent.edit("a.md", "Open.", "Shut.").denied
    box.put("b.md", decision(extra="expires: soon\n").replace("\n", "\r"))
    assert found(box) == [("b.md", 3, "frontmatter")]


def test_a_users_note_is_protected_above_the_size_limit(box, agent):
    log = ("word " * 200 + "\n\n") * (files.SIZE_LIMIT // 1000)
    file = box.put("a.md", f"{TICKET}\n{log}## Late\n{MARKER}\nLast.\n")

    def call(tool, **fields):
        return agent.send(
            "PreToolUse", tool_name=tool, tool_input={"file_path": str(file)} | fields
        )

    assert call("Write", content="Gone.\n").denied
    assert call("Edit", old_string="slow", new_string="quick").denied
    assert "first 200 kB" in call("Edit", old_string="Last.", new_string="Changed.").agent
    assert not call("Edit", old_string="Open.", new_string="Shut.").denied
