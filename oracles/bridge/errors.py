"""How asking a language server can fail, beside running out of time."""

from oracles.core.errors import OraclesError


class BrokenServerError(OraclesError):
    """It has crashed, or cannot be understood."""


class RefusalError(OraclesError):
    """It answered a request with an error."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code
