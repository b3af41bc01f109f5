import json
import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from oracles.leaks import pii
from oracles.leaks.pii import numbers, sample_values
from tests.leaks.pii import samples

ROOT = Path(__file__).parents[3]


def found(text, path="app/a.py"):
    return [(text[leak.start : leak.end], leak.blocks) for leak in pii.find(text, path)]


def in_fresh_process(code, home):
    environment = {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    command = [sys.executable, "-c", code]
    result = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, timeout=120)
    assert result.returncode == 0, result.stderr.decode()
    return json.loads(result.stdout)


@pytest.fixture
def address():
    return samples.email(random.Random(1))


@pytest.mark.parametrize("rule", samples.KINDS)
def test_planted_values_are_reported_with_their_exact_span(rule):
    planted = [sample for sample in samples.positives(seed=1) if sample.rule == rule]
    hits = [
        sample
        for sample in planted
        for leak in pii.find(sample.text, sample.path)
        if (leak.rule, sample.text[leak.start : leak.end]) == (rule, sample.value)
    ]
    assert len(hits) >= 0.9 * len(planted) > 0


@pytest.mark.parametrize("line", ["# customer: Some Body <@>", '{"credits": 10, "email": "@"}'])
def test_an_address_that_only_resembles_a_signature_blocks(line, address):
    assert found(line.replace("@", address)) == [(address, True)]


def test_look_alikes_are_not_reported():
    assert [s.text for s in samples.hard_negatives(seed=2) if found(s.text, s.path)] == []


def test_masking_covers_whatever_is_reported():
    for sample in samples.positives(seed=3):
        masked = pii.spans(sample.text)
        for leak in pii.find(sample.text, sample.path):
            assert any(start <= leak.start and leak.end <= end for start, end in masked)


def test_masking_spares_ordinary_numbers_versions_and_paths():
    assert pii.spans("a/b@2x.png:12 pkg@1.20.3 at 1734567812 took 483920174 ns") == []


def test_an_address_blocks_in_code_and_advises_in_tests(address):
    assert found(f"EMAIL={address}") == [(address, True)]
    assert found(f"EMAIL={address}", "tests/test_a.py") == [(address, False)]


def test_a_named_address_at_work_only_advises():
    address = "@".join(["ines.moreau", "brennan-freight.fr"])
    assert found(f'to = "{address}"') == [(address, False)]


def test_any_address_at_work_advises_if_it_is_labelled_as_personal():
    address = "@".join(["imoreau", "brennan-freight.fr"])
    assert found(f'customer_email = "{address}"') == [(address, False)]
    assert found(f'queue = "{address}"') == []


def test_a_projects_mailbox_at_a_free_provider_only_advises():
    address = "@".join(["brennanfreight.support", "gmail.com"])
    assert found(f'to = "{address}"') == [(address, False)]


@pytest.mark.parametrize("line", ['<input placeholder="@">', 'hint = "e.g. @"', "# Exemple : @"])
def test_a_labelled_example_only_advises(line, address):
    assert found(line.replace("@", address)) == [(address, False)]


@pytest.mark.parametrize(
    "line",
    [
        "# Some Body (@), 2019",
        "# Original code by @",
        "/* (c) Some Body @ */",
        "# SPDX-FileCopyrightText: @",
    ],
)
def test_a_credit_in_a_comment_is_silent(line, address):
    assert found(line.replace("@", address)) == []


def test_a_number_in_fours_only_advises_if_it_is_named_as_something_else():
    stem = " ".join(["4716", "2093", "8157", "304"])
    number = next(stem + d for d in "0123456789" if numbers.passes_luhn(numbers.compact(stem + d)))
    assert found(f'tracking_number = "{number}"') == [(number, False)]
    assert found(f'order = Order("{number}")') == [(number, True)]


def test_a_phone_number_only_advises():
    number = " ".join(["06", "71", "28", "40", "93"])
    assert found(f'"{number}"') == [(number, False)]


@pytest.mark.parametrize("path", ["AUTHORS", "web/package.json", "yarn.lock"])
def test_files_of_authors_and_lockfiles_are_silent(address, path):
    assert found(address, path) == []


def test_offsets_in_a_notebook_are_those_of_its_raw_text(address):
    notebook = json.dumps({"outputs": [{"text": [f'é\n{address}\t"{address}"']}]})
    assert found(notebook, "study.ipynb") == [(address, True)] * 2


def test_the_published_values_have_no_typing_mistakes():
    assert all(map(numbers.passes_luhn, sample_values.CARDS))
    assert all(map(numbers.has_iban_check_digits, sample_values.IBANS))
    assert all(map(numbers.has_nir_key, sample_values.NIRS))


def test_concurrent_scans_agree_with_serial_ones():
    texts = [sample.text for sample in samples.positives(seed=4)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(found, texts)) == [found(text) for text in texts]


def test_presidio_is_not_loaded_until_there_is_a_candidate(address, tmp_path):
    code = f"""
import json, sys
from oracles.leaks import logs, pii
pii.find("created = 1734567812", "a.py")
pii.spans({address!r})
needs = [pii.needs_presidio(text, "a.py") for text in ("x = 1", {address!r})]
print(json.dumps([needs, pii.presidio.is_warm(), "presidio_analyzer" in sys.modules]))
"""
    assert in_fresh_process(code, tmp_path) == [[False, True], False, False]


def test_a_first_scan_reaches_no_network_and_leaves_no_trace(tmp_path):
    code = """
import json, os, sys
attempts = []
def refuse(event, arguments):
    if event in {"socket.connect", "socket.getaddrinfo", "socket.gethostbyname", "socket.sendto"}:
        attempts.append(event)
        raise OSError("no network")
sys.addaudithook(refuse)
before = dict(os.environ)
from oracles.leaks import pii
from tests.leaks.pii.samples import positives
rules = {leak.rule for s in positives(5, 60) for leak in pii.find(s.text, s.path)}
print(json.dumps([attempts, len(rules), pii.presidio.is_warm(), before == dict(os.environ)]))
"""
    assert in_fresh_process(code, tmp_path) == [[], len(samples.KINDS), True, True]
    assert list(tmp_path.iterdir()) == []
