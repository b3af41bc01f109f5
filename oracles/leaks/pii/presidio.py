"""Presidio's recognizers, which have the last word on a candidate.

They see one short value at a time: on a whole file they are slow, and one is quadratic.
"""

import threading
from collections.abc import Callable, Mapping

from oracles.leaks.pii.candidate import Kind
from oracles.leaks.pii.numbers import compact, has_nir_key

_Verdict = Callable[[str], bool]

_PHONE_REGIONS = ("US", "FR", "GB")

# Presidio compiles its patterns on first use, in objects that all instances share.
_lock = threading.Lock()
_verdicts: dict[Kind, _Verdict] = {}
_loaded = threading.Event()


def is_warm() -> bool:
    """Whether presidio is loaded. Never waits for a load that is under way."""
    return _loaded.is_set()


def warm() -> None:
    """Load presidio, which takes seconds."""
    with _lock:
        if not _loaded.is_set():
            _verdicts.update(_load())
            _loaded.set()


def confirms(kind: Kind, value: str) -> bool:
    warm()
    if kind not in {Kind.EMAIL, Kind.PHONE}:
        value = compact(value).upper()
    with _lock:
        return _verdicts[kind](value)


def _load() -> Mapping[Kind, _Verdict]:
    from presidio_analyzer import EntityRecognizer, Pattern, PatternRecognizer
    from presidio_analyzer import predefined_recognizers as stock
    from tldextract import TLDExtract

    # By default the list of public suffixes is downloaded; this reads the packaged copy.
    split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None)
    split_domain("example.com")

    class OfflineEmailRecognizer(stock.EmailRecognizer):
        def validate_result(self, pattern_text: str) -> bool:
            return bool(split_domain(pattern_text).fqdn)

    class NirRecognizer(PatternRecognizer):
        def validate_result(self, pattern_text: str) -> bool:
            return has_nir_key(pattern_text)

    def verdict(recognizer: EntityRecognizer) -> _Verdict:
        entities = recognizer.supported_entities
        # Only recognizers that run a language model read the last argument.
        return lambda value: bool(recognizer.analyze(value, entities, None))  # type: ignore[arg-type]

    # The stock pattern knows neither Mastercard's 2-series nor numbers of 19 digits.
    card = Pattern("card", r"^\d{13,19}$", 0.3)
    nir = Pattern("NIR", r"^\d{6}[\dAB]\d{8}$", 0.3)
    return {
        Kind.EMAIL: verdict(OfflineEmailRecognizer()),
        Kind.CARD: verdict(stock.CreditCardRecognizer(patterns=[card])),
        Kind.IBAN: verdict(stock.IbanRecognizer()),
        Kind.SSN: verdict(stock.UsSsnRecognizer()),
        Kind.NIR: verdict(NirRecognizer("FR_NIR", patterns=[nir])),
        Kind.PHONE: verdict(stock.PhoneRecognizer(supported_regions=_PHONE_REGIONS)),
    }
