"""Confirms candidates with presidio's recognizers.

They see one short value at a time: on a whole file they are slow, and one is quadratic.
"""

import threading
from collections.abc import Callable, Mapping

from oracles.leaks.pii.labels import Kind
from oracles.leaks.pii.numbers import compact, has_nir_key

_Validator = Callable[[str], bool]

_PHONE_REGIONS = ("US", "FR", "GB")

# Presidio compiles its patterns on first use, in objects that all instances share.
_lock = threading.Lock()
_validators: dict[Kind, _Validator] = {}


def is_warm() -> bool:
    """Check whether presidio is loaded, without waiting for a load that is under way."""
    return bool(_validators)


def warm() -> None:
    """Load presidio, which takes seconds."""
    with _lock:
        if not _validators:
            _validators.update(_load())


def confirms(kind: Kind, value: str) -> bool:
    warm()
    if kind not in {Kind.EMAIL, Kind.PHONE}:
        value = compact(value).upper()
    with _lock:
        return _validators[kind](value)


def _load() -> Mapping[Kind, _Validator]:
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

    def validator(recognizer: EntityRecognizer) -> _Validator:
        entities = recognizer.supported_entities
        # Only recognizers that run a language model read the last argument.
        return lambda value: bool(recognizer.analyze(value, entities, None))  # type: ignore[arg-type]

    # The stock pattern knows neither Mastercard's 2-series nor numbers of 19 digits.
    card = Pattern("card", r"^\d{13,19}$", 0.3)
    nir = Pattern("NIR", r"^\d{6}[\dAB]\d{8}$", 0.3)
    return {
        Kind.EMAIL: validator(OfflineEmailRecognizer()),
        Kind.CARD: validator(stock.CreditCardRecognizer(patterns=[card])),
        Kind.IBAN: validator(stock.IbanRecognizer()),
        Kind.SSN: validator(stock.UsSsnRecognizer()),
        Kind.NIR: validator(NirRecognizer("FR_NIR", patterns=[nir])),
        Kind.PHONE: validator(stock.PhoneRecognizer(supported_regions=_PHONE_REGIONS)),
    }
