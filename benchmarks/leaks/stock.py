"""detect-secrets and presidio as they come, except that neither may use the network."""

import tempfile
from functools import cache
from pathlib import Path


def detect_secrets(files):
    """The library's default settings, unlike the command's, never verify a value."""
    from detect_secrets import SecretsCollection
    from detect_secrets.settings import default_settings

    with tempfile.TemporaryDirectory() as folder, default_settings() as settings:
        assert not any("verification" in name for name in settings.filters)
        total = 0
        for file in files:
            copy = Path(folder, Path(file.path).name)
            copy.write_text(file.text, encoding="utf-8")
            found = SecretsCollection()
            found.scan_file(str(copy))
            total += sum(1 for _ in found)
            copy.unlink()
        return total


def presidio(files):
    return sum(
        len(recognizer.analyze(file.text, recognizer.supported_entities, None))
        for file in files
        for recognizer in _recognizers()
    )


@cache
def _recognizers():
    from presidio_analyzer import predefined_recognizers as stock
    from tldextract import TLDExtract

    split_domain = TLDExtract(suffix_list_urls=(), cache_dir=None)

    class OfflineEmailRecognizer(stock.EmailRecognizer):
        def validate_result(self, pattern_text):
            return bool(split_domain(pattern_text).fqdn)

    return (
        OfflineEmailRecognizer(),
        stock.CreditCardRecognizer(),
        stock.IbanRecognizer(),
        stock.UsSsnRecognizer(),
        stock.PhoneRecognizer(),
    )
