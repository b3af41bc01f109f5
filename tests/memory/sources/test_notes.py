"""What a sync writes in the project: a ticket's state, and the titles of stubs."""

import codecs

import pytest

from tests.memory.sources.fakes.atlassian import SITE, ConfluenceCloud
from tests.memory.sources.fakes.service import Answer

MARKER = "<!-- oracles: managed -->"
STATE = f"## State\n\n{MARKER}\n"


def line(github, state):
    return f"[shop/api#1]({github.origin}/shop/api/issues/1): {state}"


def test_a_note_names_its_ticket_in_any_usual_place(user, github):
    github.add("Refunds")
    link = f"{github.origin}/shop/api/issues/1"
    notes = {
        "key": "---\nticket: shop/api#1\n---\n",
        "number": "---\nissue: 1\n---\n",
        "comment": "---\nissue: #1\n---\n",
        "list": "---\nkeys:\n  - Shop/API#1\n---\n",
        "link": f"---\ntype: context\nlink: {link}\n---\n",
        "title": "# shop/api#1: refunds\n",
        "source": f"---\ntype: ticket\n---\n# Refunds\nLike #7.\n## Source\n{link}\n",
        "only": f"---\ntype: ticket\n---\n# Refunds\nSee {link}.\n",
    }
    for name, top in notes.items():
        user.box.put(f"docs/{name}.md", top + STATE)
    user.sync()

    for name, top in notes.items():
        assert user.box.read(f"docs/{name}.md") == f"{top}{STATE}\n{line(github, 'open')}\n"


def test_other_notes_and_sections_are_left_alone(user, github):
    github.add("Refunds")
    user.box.git("remote", "add", "origin", "git@git.example.com:shop/web.git")
    notes = {
        "unmanaged.md": "# shop/api#1\n## State\nMine.\n",
        "quoted.md": f"# shop/api#1\n## State\n```\n{MARKER}\n```\n",
        "refresh.md": f"# shop/api#1\n## Builds\n{MARKER}\nGreen.\n",
        "mention.md": f"---\ntype: context\n---\n# Payments\nSee shop/api#1.\n{STATE}",
        "other-host.md": f"---\nlink: https://example.com/shop/api/issues/1\n---\n{STATE}",
        "other-repository.md": f"---\nissue: 1\n---\n{STATE}",
        "unknown.md": f"# shop/api#2\n{STATE}Open.\n",
    }
    user.box.commit(notes)

    assert "unknown.md: shop/api#2 was not found" in user.sync()
    assert user.box.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [(b"", "latin-1"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_LE, "utf-16-le")],
)
def test_no_other_byte_changes(user, github, bom, encoding):
    github.add("Refunds")
    top = f"---\r\nticket: shop/api#1\nowner:   human\r\n---\n# Été  \n\n## État\r\n{MARKER}\r\n"
    end = f"### Why\nMine.\r\n## Builds\n{MARKER}\nGreen \t"
    file = user.box.put("my note.md", bom + f"{top}Stale.\n{end}".encode(encoding))
    user.sync()

    assert file.read_bytes() == bom + f"{top}\r\n{line(github, 'open')}\r\n\r\n{end}".encode(
        encoding
    )


def test_a_note_with_bare_carriage_returns_keeps_them(user, github):
    github.add("Refunds")
    text = f"# shop/api#1\n{STATE}\nSTALE\n\n## Mine\nKept.\n".replace("\n", "\r")
    user.box.put("note.md", text)
    user.sync()

    assert user.box.read("note.md") == text.replace("STALE", line(github, "open"))


def test_a_note_is_rewritten_only_when_the_state_changed(user, github):
    number = github.add("Refunds")
    file = user.box.put("note.md", f"# shop/api#1\n{STATE}".rstrip())
    user.sync()
    stamp = file.stat().st_mtime_ns
    github.edit(number, "More detail")
    user.sync()
    assert file.stat().st_mtime_ns == stamp

    github.close(number)
    user.sync()
    assert file.read_text() == f"# shop/api#1\n{STATE}\n{line(github, 'closed')}\n"


def test_a_failed_sync_does_not_undo_a_teammates_newer_state(user, github):
    github.add("Refunds")
    user.sync()
    text = f"# shop/api#1\n{STATE}\n{line(github, 'closed')}\n"
    file = user.box.put("note.md", text)
    github.fault = lambda _: Answer({}, 401)
    user.failure()

    assert file.read_text() == text


def test_a_note_that_cannot_be_written_is_reported_and_the_others_are_written(user, github):
    github.add("Refunds")
    user.box.put("a.md", f"# shop/api#1\n{STATE}").chmod(0o444)
    user.box.put("b.md", f"# shop/api#1\n{STATE}")

    assert "a.md is read-only" in user.failure()
    assert line(github, "open") in user.box.read("b.md")


def test_stubs_gain_their_titles_and_nothing_else(user, github, start):
    github.add("Refunds: fail on Sundays", "Private detail")
    github.add("Edited by hand")
    user.connect(start(ConfluenceCloud), "wiki").add("Payment rules", "Private detail")
    user.box.oracles("memory", "init", check=True)
    agent = user.box.agent()
    agent.send(
        "UserPromptSubmit",
        prompt=f"Fix shop/api#1 and shop/api#2, as in {SITE}/wiki/spaces/ENG/pages/1/Old+name",
    )
    agent.write("a.py", "A = 1\n")
    agent.end_turn()
    page, ticket, edited = sorted((user.box.root / ".oracles/memory/stubs").iterdir())
    mine = edited.read_text().replace("title: shop/api#2", "title: Mine") + "\nMy remark.\n"
    edited.write_text(mine)
    user.sync()

    assert "title: 'Refunds: fail on Sundays'\n" in ticket.read_text()
    assert f"link: {github.origin}/shop/api/issues/1\n" in ticket.read_text()
    assert "\n# Payment rules\n" in page.read_text()
    assert edited.read_text() == mine
    assert user.box.run("grep", "-r", "Private detail", ".").stdout == ""
    assert "titled" not in user.sync()

    user.box.put(f"docs/{ticket.name}", "# My own note\n")
    agent.send("UserPromptSubmit", prompt="Go on with shop/api#1")
    agent.write("a.py", "A = 2\n")
    agent.end_turn()
    assert not ticket.exists()
