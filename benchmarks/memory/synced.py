"""A warm keyword search of 10,000 synced items, against the same texts as local documents."""

import itertools
import statistics

from benchmarks.memory import corpus
from benchmarks.memory.speed import server_times
from oracles.documents import frontmatter
from oracles.memory.sources import cache
from tests.sample_vault import KEYWORDS_ONLY, library
from tests.sandbox import sandbox

_COUNT = 10_000
_SOURCE = '[source.tickets]\nservice = "gitea"\nurl = "http://127.0.0.1"\nscope = ["shop/api"]\n'


def report():
    texts = list(itertools.islice(itertools.cycle(corpus.rules()[0].values()), _COUNT))
    questions = [question for question, _ in corpus.questions("en")["unseen"]][:21]
    with sandbox() as local, sandbox() as synced:
        local.personal(KEYWORDS_ONLY)
        local.commit({f"docs/{at // 100}/{at}.md": text for at, text in enumerate(texts)})
        synced.personal(KEYWORDS_ONLY + _SOURCE)
        (folder,) = cache.folders(library(synced).settings, synced.env)
        cache.record_success(folder)
        for at, text in enumerate(texts):
            link = f"https://git.example.com/shop/api/issues/{at}"
            front = frontmatter.render({"type": "source", "link": link, "keys": [f"shop/api#{at}"]})
            cache.write(folder.path / f"{at}.md", front + text)

        times = {local: [], synced: []}
        # In turns, so that a change in the machine's load falls on both.
        for box in (local, synced) * 3:
            times[box] += server_times(box, questions)[1:]
    documents, items = (statistics.median(seconds) * 1000 for seconds in times.values())
    print(f"\nWarm search of {_COUNT} local documents: {documents:.0f} ms.", end=" ")
    print(f"Of as many synced items: {items:.0f} ms, or {items / documents:.2f} times that.")
