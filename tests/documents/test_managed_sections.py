from hypothesis import given
from hypothesis import strategies as st

from oracles.documents import doc_types, managed_sections, validate
from oracles.documents.document import Document
from tests.sample_documents import MARKER, TICKET

PIECES = [*TICKET.split("\n"), "```", "<!--", "---", "- RG-A-1 a", "type: spec", "a: [", "\r", "#"]
TEXTS = st.lists(st.sampled_from(PIECES) | st.text(max_size=8), max_size=30).map("\n".join)


@given(TEXTS, TEXTS)
def test_a_merge_never_changes_the_users_text(old, new):
    for old_text in (old, TICKET):
        note = Document("a.md", old_text)
        for offered in (new, TICKET.replace("Open.", new), f"## State\n{MARKER}\n{new}"):
            merged = managed_sections.merge(note, Document("a.md", offered))
            assert managed_sections.first_unmanaged_change(note, Document("a.md", merged)) is None


@given(TEXTS)
def test_any_text_can_be_validated_and_its_flaws_point_inside_it(text):
    for document in (Document("a.md", text), Document("a.md", f"---\n{text}")):
        for type_ in doc_types.load().values():
            assert all(1 <= f.line <= len(document.lines) for f in validate.flaws(document, type_))
