"""How often the right document is the first hit, or among the first three."""

import statistics
import subprocess
from pathlib import Path

from benchmarks.memory import corpus
from oracles.report.memory_report import search_results
from tests.sample_vault import KEYWORDS_ONLY, ask, hub_variables
from tests.sandbox import BIN, sandbox


def report(french_model):
    print("\n| Documents | Search | Questions | Top 1 | Top 3 | Characters |")
    print("|---|---|---|--:|--:|--:|")
    for language, documents, model in (
        ("en", corpus.english(), "auto"),
        ("fr", corpus.french(), french_model),
    ):
        with sandbox() as box:
            box.commit(documents)
            for method, setting in (("keyword", "off"), ("hybrid", model)):
                box.personal(f'[memory]\nmodel = "{setting}"\n')
                about = f"{len(documents)} {language} | {method}"
                if notice := reindex(box):
                    print(f"| {about} | not run: {notice} |")
                    continue
                for set_, asked in corpus.questions(language).items():
                    _row(box, about, set_, asked)

    documents, pages = corpus.rules()
    with sandbox() as box:
        box.commit(documents)
        box.personal(KEYWORDS_ONLY)
        for set_, form in (("codes", "{}"), ("codes in a sentence", "how do I fix a {} error?")):
            asked = [(form.format(code), [Path(page).stem]) for code, page in pages.items()]
            _row(box, f"{len(documents)} rules | keyword", set_, asked)


def reindex(box):
    """Returns its notices. Not through `box.run`, whose patience is a test's."""
    command, env = [BIN / "oracles", "memory", "reindex"], box.env | hub_variables()
    ended = subprocess.run(command, cwd=box.root, env=env, check=True, capture_output=True)
    return ended.stderr.decode().strip()


def _row(box, about, set_, questions):
    answers = [(ask(box, question).hits, right) for question, right in questions]
    top = [
        statistics.mean(
            any(Path(h.path).stem in right for h in hits[:n]) for hits, right in answers
        )
        for n in (1, 3)
    ]
    size = statistics.mean(len(search_results(hits)) for hits, _ in answers)
    print(
        f"| {about} | {len(questions)} {set_} | {top[0]:.1%} | {top[1]:.1%} | {size:.0f} |",
        flush=True,
    )
