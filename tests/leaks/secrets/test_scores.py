import pytest

from oracles.leaks.secrets import find, spans
from oracles.leaks.secrets.formats import FORMATS
from tests.leaks.secrets import samples

SEEDS = range(3)


def values(sample):
    return [sample.text[leak.start : leak.end] for leak in find(sample.text, sample.path)]


def test_nearly_every_planted_secret_is_reported_with_its_exact_span():
    planted = [sample for seed in SEEDS for sample in samples.planted(seed)]
    missed = [sample for sample in planted if values(sample) != [sample.value]]
    assert len(missed) <= 0.05 * len(planted), missed


def test_hardly_any_hard_negative_blocks():
    negatives = [sample for seed in SEEDS for sample in samples.hard_negatives(seed)]
    blocked = [s for s in negatives if any(leak.blocks for leak in find(s.text, s.path))]
    assert len(blocked) <= 0.01 * len(negatives), blocked


def test_whatever_is_reported_is_masked():
    for sample in samples.planted(0):
        masked = spans(sample.text)
        for leak in find(sample.text, sample.path):
            assert any(start <= leak.start and leak.end <= end for start, end in masked), sample


@pytest.mark.parametrize(("rule", "shape"), samples.TOKENS)
def test_a_provider_token_blocks_under_its_own_rule_even_in_a_test(rule, shape):
    token = samples.make(shape)
    [leak] = find(f'connect("{token}")', "tests/test_a.py")
    assert (leak.rule, leak.end - leak.start, leak.blocks) == (rule, len(token), True)


@pytest.mark.parametrize("syntax", samples.ASSIGNMENTS + samples.LOGINS)
def test_a_password_is_found_in_each_syntax(syntax):
    sample = samples.embed(syntax, samples.make("<a20>"), "db_password")
    assert values(sample) == [sample.value]


@pytest.mark.parametrize("name", samples.NAMES)
def test_each_secret_like_name_blocks(name):
    [leak] = find(f'{name} = "{samples.make("<a24>")}"', "a.py")
    assert leak.blocks


@pytest.mark.parametrize("name", samples.OTHER_NAMES)
def test_a_random_value_under_another_name_is_silent(name):
    assert find(f'{name} = "{samples.make("<a24>")}"', "a.py") == []


@pytest.mark.parametrize("shape", samples.STAND_INS)
def test_a_placeholder_under_a_secret_name_is_silent(shape):
    assert find(f'api_key = "{samples.make(shape)}"', "a.py") == []


@pytest.mark.parametrize(("path", "shape"), samples.LOOK_ALIKES)
def test_a_look_alike_is_silent(path, shape):
    assert find(samples.make(shape), path) == []


def test_more_than_fifty_providers_are_known():
    assert len({token_format.rule.split("-")[0] for token_format in FORMATS}) > 50
