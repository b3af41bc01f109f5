"""How asking a language server can fail, beside running out of time."""

from oracles.core.errors import OraclesError


class BrokenServerError(OraclesError):
    """It has crashed, or cannot be understood."""


class RefusalError(OraclesError):
    """It answered a request with an error."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class ServerDownError(OraclesError):
    """It has failed, and has not been started again yet."""

    def __init__(self, reason: str, hint: str) -> None:
        super().__init__(f"{reason}; {hint}")
        self.reason = reason
