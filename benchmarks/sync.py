"""What a sync of 10,000 issues from a real Gitea costs, the first time and after ten changes."""

import random
import resource
import sqlite3
import statistics
import subprocess
import time
from contextlib import closing
from pydoc_data.topics import topics

from benchmarks import timing
from tests.memory.sources import gitea_server
from tests.memory.sources.user import User
from tests.sandbox import BIN, sandbox

ITEMS = 10_000
ROUNDS = 5
WORDS = " ".join(topics.values()).split()
CHANCE = random.Random(0)


def prose(words):
    start = CHANCE.randrange(len(WORDS) - words)
    return " ".join(WORDS[start : start + words])


def fill(gitea):
    """Write to Gitea's database, which is much quicker than its API."""
    with closing(sqlite3.connect(gitea.folder / "data/gitea.db", timeout=60)) as db, db:
        for number in range(1, ITEMS + 1):
            at = int(time.time()) - (ITEMS + 1 - number) * 3600
            db.execute(
                "INSERT INTO issue (id, repo_id, `index`, poster_id, name, content, is_closed, "
                "is_pull, num_comments, created_unix, updated_unix) VALUES (?,1,?,1,?,?,0,0,1,?,?)",
                (number, number, prose(8), prose(120), at, at),
            )
            db.execute(
                "INSERT INTO comment (type, poster_id, issue_id, content, created_unix, "
                "updated_unix) VALUES (0, 1, ?, ?, ?, ?)",
                (number, prose(40), at, at),
            )
        db.execute("INSERT INTO issue_index VALUES (1, ?)", (ITEMS,))


def change_ten(repository, numbers):
    for _ in range(3):
        repository.edit(numbers.pop(), prose(120))
    for _ in range(2):
        repository.comment(numbers.pop(), prose(40))
        repository.add(prose(8), prose(120))
    number = numbers.pop()
    repository.edit_comment(number, number, prose(40))
    repository.close(numbers.pop())
    repository.delete(numbers.pop())


def cost(user, expected):
    """The seconds of one sync, with its update of the index: on the clock, and of our CPU."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    cpu_before, started = cpu(), time.perf_counter()
    command = [BIN / "oracles", "memory", "sync"]
    output = subprocess.check_output(command, cwd=user.box.root, env=user.box.env, text=True)
    assert expected in output, output
    return time.perf_counter() - started, cpu() - cpu_before


def main():
    with gitea_server.running() as gitea, sandbox() as box:
        user = User(box)
        repository = user.connect(gitea.repository())
        fill(gitea)
        first = cost(user, f"{ITEMS} written")
        numbers, later = CHANCE.sample(range(1, ITEMS), 100), []
        for _ in range(ROUNDS):
            change_ten(repository, numbers)
            later.append(cost(user, "9 written, 1 removed"))

        print(f"{timing.machine()}\n\n| | first sync | ten changes | share |\n|---|--:|--:|--:|")
        for column, name in enumerate(("on the clock", "our CPU time")):
            whole, part = first[column], statistics.median(run[column] for run in later)
            print(f"| {name} | {whole:.1f} s | {part:.1f} s | {part / whole:.1%} |")


if __name__ == "__main__":
    main()
