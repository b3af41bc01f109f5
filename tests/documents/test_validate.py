import pytest

from oracles.documents import doc_types, rule_codes, validate
from oracles.documents.document import Document
from tests.sample_documents import MARKER, spec

TYPES = doc_types.load()


def flaws(name, text):
    return [flaw.rule for flaw in validate.flaws(Document("a.md", text), TYPES.get(name))]


@pytest.mark.parametrize(
    ("name", "headings"),
    [
        ("spec", "Aim|Personas|Rules|Workflow|Entities|External systems|Error cases"),
        (
            "spec",
            "Objectifs|Intervenants|Règles|Déroulement|Entités|Services externes|Cas d'erreur",
        ),
        ("decision", "Chosen option|Considered options|Consequences|Reconsider when"),
        ("decision", "Option retenue|Choix écartés|Conséquences|À réévaluer si"),
        ("person", "Scope|What to ask her|Interactions"),
        ("person", "Son vrai périmètre|Questions à lui poser|Historique"),
        ("reference", "Le fait|Ce qui le rendrait caduc"),
    ],
)
def test_a_section_is_found_by_the_names_that_people_give_it(name, headings):
    blocks = [f"## {heading}\n" for heading in headings.split("|")]
    assert flaws(name, "".join(blocks)) == []
    assert flaws(name, "".join(blocks[:-1])) == ["missing-section"]


def test_the_outermost_heading_is_the_section():
    text = spec().replace("## Business rules", "## Business rules (2026)")
    assert flaws("spec", text.replace("## Data model", "## Data model\n### Rules\n- Unique.")) == []


@pytest.mark.parametrize(
    "rules",
    [
        "- Cart\n  - RG-A-1 One.\n  - RG-A-2 Two.",
        "- [x] RG-A-1 One.\n- [ ] **RG-A-2** Two.",
        "1. One (RG-A-1).\n2. Two, unlike RG-A-1 [RG-A-2]",
        "### Règle RG-A-1\n- a\n\n> Rule RG-A-2: two.",
        "| # | Code |\n|-|-|\n| 1 | RG-A-1 |\n| 2 | RG-A-2 |",
        "RG-A-1 : une devise\nRG-A-2 : une remise",
        "- RG-A-1 One, as in\n  RG-A-2 below.\n- RG-A-2 Two.",
    ],
)
def test_a_rules_code_is_found_wherever_people_put_it(rules):
    found = rule_codes.defined(Document("a.md", spec(rules=rules)), TYPES["spec"])
    assert [code for code, _ in found] == ["RG-A-1", "RG-A-2"]
    assert flaws("spec", spec(rules=rules)) == []


def test_clauses_of_one_rule_are_not_duplicates():
    assert flaws("spec", spec(rules="- RG-A-1.1 One.\n- RG-A-1.2 Two.")) == []


@pytest.mark.parametrize(
    "text",
    [
        "### Ouvertes\n- Le prix.",
        "### The price\n- Sales say 3.\n- The code says 4.\n- Status: open",
        "- Le prix (erroné)",
        "- Aucune à ce jour.",
    ],
)
def test_a_contradiction_may_give_its_state_in_many_ways(text):
    context = f"## State\n{MARKER}\n## Contradictions\n{text}\n"
    assert flaws("context", context) == []
    assert flaws("context", f"{context}### More\n- The date.\n") == ["missing-state"]


@pytest.mark.parametrize("value", ["[Beta] Reviews code", '"Strict" reviewer', "'Ask' first: yes"])
def test_prose_may_open_with_a_bracket_or_a_quote(value):
    front = Document("a.md", f"---\ndescription: {value}\n---\n").front
    assert (front.error, front.text("description")) == (None, value)


def test_a_missing_space_after_a_colon_is_reported_and_the_note_stays_human_owned():
    note = Document("a.md", "---\nowner:human\n---\n")
    assert (note.is_human_owned, flaws("", note.text)) == (True, ["frontmatter"])
