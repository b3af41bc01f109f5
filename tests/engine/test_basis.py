from dataclasses import asdict

import pytest

from oracles.core.finding import Basis, Finding
from oracles.core.span import Span


@pytest.mark.parametrize(
    ("files", "basis"),
    [
        ({"a.json": "{"}, "proof"),
        ({"a.py": "print(nowhere)\n"}, "proof"),
        ({"a.py": "import os\n", "ruff.toml": ""}, "project"),
        ({"a.py": "breakpoint()\n"}, "project"),
        ({"a.py": "import logging\n\n\ndef f(user):\n    logging.info(user.email)\n"}, "guess"),
    ],
)
def test_json_gives_each_findings_basis(box, files, basis):
    box.commit({**files, next(iter(files)): ""})
    for path, text in files.items():
        box.put(path, text)
    assert {finding["basis"] for finding in box.check()["findings"]} == {basis}


def test_a_finding_stored_without_a_basis_still_opens():
    finding = Finding("ruff", "F821", "a.py", Span.at(1), "Undefined name")
    fields = asdict(finding)
    del fields["basis"]
    assert Finding.from_fields(fields) == finding
    assert Finding.from_fields(fields | {"is_certain": True}).basis is Basis.PROOF
