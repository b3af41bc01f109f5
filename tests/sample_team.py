"""Documents that a team shares, and a way to sync them."""

from oracles.memory.team import sync as team_sync
from tests.sample_vault import library

VAULT = ".oracles/memory"
LESSON = f"{VAULT}/lessons/docker.md"
ADVICE = "Compact the virtual disk of Docker with diskpart."


def document(type_, text, front=""):
    return f"---\ntype: {type_}\n{front}---\n{text}\n"


def lesson(text=ADVICE):
    front = "owner: machine\ncreated: 2020-01-01\n"
    return document("lesson", f"# Shrinking the Docker disk\n\n{text}", front)


def sync(box):
    return team_sync.run(library(box), box.env)
