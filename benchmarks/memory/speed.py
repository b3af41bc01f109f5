"""Indexing, and a search through a running MCP server and through the command."""

import itertools
import statistics
import sys
import time

from benchmarks.memory import corpus
from benchmarks.memory.quality import reindex
from benchmarks.timing import timed
from tests.sample_vault import KEYWORDS_ONLY, conversing
from tests.sandbox import sandbox

_FIRST_INDEX = """
import os, pathlib, time
from oracles.config.caller import Caller
from oracles.engine import project_loader
from oracles.memory.index import rebuild
started, here = time.perf_counter(), pathlib.Path.cwd()
context = project_loader.open_project(here, here, os.environ, Caller(is_agent=True))
rebuild.figures(context.library, os.environ)
print(time.perf_counter() - started)
"""


def report(large_vectors):
    manual, rules = corpus.english(), corpus.rules()[0]
    # Every page describes code, so that each hit is checked against the history.
    pages = [text.replace("---\n", "---\npaths: [src/**]\n", 1) for text in manual.values()]
    pages += rules.values()
    questions = [question for question, _ in corpus.questions("en")["unseen"]]
    print("\n| Documents | What | median | slowest |\n|---|---|--:|--:|")
    for count, rounds in ((120, 5), (10_000, 1)):
        texts = list(itertools.islice(itertools.cycle(pages), count))
        about = f"{count} ({sum(map(len, texts)) / 1e6:.1f} MB)"
        with sandbox() as box:
            box.personal(KEYWORDS_ONLY)
            box.commit({f"docs/{at // 100}/{at}.md": text for at, text in enumerate(texts)})
            box.commit({"src/a.py": ""})
            _row(about, "first index", [_first_index(box) for _ in range(rounds)])
            _searches(box, about, "keyword", questions)
            if count > 120 and not large_vectors:
                continue
            box.personal("")
            _row(about, "download and vectors", [timed(lambda: reindex(box))])
            _searches(box, about, "hybrid", questions)


def _first_index(box):
    for file in box.home.glob(".cache/oracles/trees/*/memory-*"):
        file.unlink()
    return float(box.run(sys.executable, "-c", _FIRST_INDEX, check=True).stdout)


def server_times(box, questions):
    """The seconds of each search by a new MCP server."""

    async def converse(call):
        times = []
        for question in questions:
            started = time.perf_counter()
            is_error, said = await call("search_memory", query=question)
            times.append(time.perf_counter() - started)
            assert not is_error, said
        return times

    # Until a file is two seconds old, each search hashes it again.
    time.sleep(2)
    return conversing(box, converse)


def _searches(box, about, method, questions):
    first, *warm = server_times(box, questions)
    _row(about, f"{method}, a server's first search", [first])
    _row(about, f"{method}, warm search by MCP", warm)
    box.may_fork = False  # A user waits for Python to start, too.
    commands = [
        timed(lambda q=q: box.oracles("memory", "search", q, check=True)) for q in questions[:5]
    ]
    _row(about, f"{method}, the whole command", commands)


def _row(about, what, seconds):
    median, slowest = statistics.median(seconds) * 1000, max(seconds) * 1000
    print(f"| {about} | {what} | {median:.0f} ms | {slowest:.0f} ms |", flush=True)
