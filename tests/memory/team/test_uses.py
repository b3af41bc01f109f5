"""A lesson's use in any project keeps it alive in its own."""

from oracles.memory import lookup
from oracles.memory.vault import lessons, store
from tests.sample_team import LESSON, VAULT, lesson, sync
from tests.sample_vault import library


def search(box, query):
    return lookup.search(library(box), box.env, query, "", 5).hits


def archive_unused(box):
    lessons.archive_unused(store.require(library(box), box.env))


def test_a_lesson_that_another_project_found_is_not_archived(team):
    unused = f"{VAULT}/lessons/unused.md"
    bakery = team.project("bakery", {LESSON: lesson(), unused: lesson("Owls.")})
    garage = team.project("garage")
    sync(bakery), sync(garage)
    assert len(search(garage, "diskpart")) == 1
    sync(garage), sync(bakery)
    archive_unused(bakery)
    assert [(bakery.root / path).exists() for path in (LESSON, unused)] == [True, False]


def test_a_teammates_use_brings_back_a_lesson_that_was_archived_before_the_sync(team):
    mine = team.project("bakery", {LESSON: lesson()})
    teammate = team.clone(mine)
    archive_unused(mine)
    sync(mine)
    assert not (mine.root / LESSON).exists()
    search(teammate, "diskpart")
    sync(teammate), sync(mine)
    archive_unused(mine)
    assert mine.read(LESSON) == lesson()


def test_a_subagent_gets_another_projects_lesson_even_without_a_vault_and_that_is_a_use(team):
    bakery, garage = team.project("bakery", {LESSON: lesson()}), team.machine()
    sync(bakery), sync(garage)
    agent = garage.agent()
    agent.send("PreToolUse", tool_name="Agent", tool_input={"prompt": "Shrink Docker's disk"})
    given = agent.send("SubagentStart", agent_type="general-purpose").agent
    assert "docker.md, from the project bakery:" in given
    assert "diskpart" in given
    sync(garage), sync(bakery)
    archive_unused(bakery)
    assert (bakery.root / LESSON).exists()


def test_a_discovery_is_compared_with_the_other_projects_lessons(team):
    sync(team.project("bakery", {LESSON: lesson()}))
    garage = team.project("garage")
    sync(garage)
    noted = garage.oracles("memory", "note", "discovery", "diskpart compacts Docker's disk").stdout
    assert 'is like the lesson "Shrinking the Docker disk"' in noted
    assert noted.endswith("docker.md), from the project bakery.\n")
