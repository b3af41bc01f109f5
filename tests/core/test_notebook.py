import json

import pytest

from oracles.core.change import Source
from oracles.core.finding import Finding
from oracles.core.notebook import Notebook
from oracles.core.span import LineIndex
from tests.sandbox import notebook

CELLS = ("# Notes", '%time x = "é😀\\n"', 'a = "é😀"\nprint("b", wanted)')


def as_one_string(text):
    document = json.loads(text)
    for cell in document["cells"]:
        cell["source"] = "".join(cell["source"])
    return json.dumps(document, ensure_ascii=False)


@pytest.mark.parametrize("text", [notebook(*CELLS), as_one_string(notebook(*CELLS))])
def test_a_span_in_the_code_leads_to_the_same_characters_in_the_file(text):
    source = Source("n.ipynb", text)
    cells = Notebook(source)
    start = cells.script.index("wanted")
    span = LineIndex(cells.script).span(start, start + 6)

    finding = cells.from_script(Finding("toy", "rule", source.path, span, "Found"))

    assert finding.span.excerpt(source.lines) == "wanted"
    assert finding.message == "Found (cell 3, line 2)"
    assert cells.script.startswith("#time")


@pytest.mark.parametrize(
    "text", ["", "[]", '{"cells": [1]}', '{"cells": 3}', notebook("x <- 1", language="R")]
)
def test_what_is_no_python_notebook_has_no_code(text):
    assert Notebook(Source("n.ipynb", text)).script == ""
