"""Loads YAML with every scalar as a string.

PyYAML is slow to import, so a hook imports this only once it has some YAML to read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import yaml
from yaml.constructor import ConstructorError
from yaml.scanner import ScannerError

from oracles.core.change import replace_lone_surrogates
from oracles.core.tables import items

_MAX_DEPTH = 50
"""The scanner revisits every open bracket for each token, so deep nesting is slow."""


class Loader(yaml.BaseLoader):
    """Raises only `yaml.YAMLError`, or `RecursionError` for deep indentation."""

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


class _ConfigLoader(Loader):
    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        """Apply the merge key, which PyYAML leaves to the loaders that convert scalars."""
        mapping = super().construct_mapping(node, deep)
        for base in items(mapping.pop("<<", None)):
            if not isinstance(base, dict):
                raise ConstructorError(problem="`<<` needs a table", problem_mark=node.start_mark)
            mapping = base | mapping
        return mapping


def _as_tuple(loader: Any, node: Any) -> tuple[str, ...]:
    return tuple(loader.construct_sequence(node))


# GitLab's `!reference [job, script]` becomes a tuple, which no other YAML does.
_ConfigLoader.add_constructor("!reference", _as_tuple)


def load_all(text: str) -> list[Any]:
    """Load the documents of a config. Raise a `ValueError` that says what is wrong, and where."""
    with explained():
        return list(yaml.load_all(text, _ConfigLoader))


def load(text: str) -> Any:
    """Load the last document. GitLab and pnpm may put a header before theirs."""
    return [None, *load_all(text)][-1]


@contextmanager
def explained() -> Iterator[None]:
    """Turn a loader's errors into a `ValueError` of one line."""
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = f" on line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise ValueError(f"not valid YAML{line}: {error.problem}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise ValueError(f"not valid YAML: {str(error).splitlines()[0]}") from error
