"""Loads YAML with every scalar as a string, and raises only `yaml.YAMLError`.

PyYAML is slow to import, so a hook imports this only once it has some YAML to read.
"""

from typing import Any

import yaml
from yaml.scanner import ScannerError

from oracles.core.change import replace_lone_surrogates

_MAX_DEPTH = 50
"""The scanner revisits every open bracket for each token, so deep nesting is slow."""


class Loader(yaml.BaseLoader):
    def fetch_flow_collection_start(self, token: Any) -> None:
        if self.flow_level >= _MAX_DEPTH:
            raise self._error("brackets are nested too deeply")
        super().fetch_flow_collection_start(token)

    def scan_flow_scalar(self, style: str) -> Any:
        try:
            scalar = super().scan_flow_scalar(style)
        except (ValueError, OverflowError) as error:
            raise self._error("an escape is not a valid character") from error
        # Escapes can spell a surrogate pair, or half of one.
        scalar.value = replace_lone_surrogates(scalar.value)
        return scalar

    def _error(self, problem: str) -> ScannerError:
        return ScannerError(problem=problem, problem_mark=self.get_mark())
