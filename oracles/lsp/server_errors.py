"""The ways in which a request to a language server can fail, other than a timeout."""

from oracles.core.errors import OraclesError


class BrokenServerError(OraclesError):
    """The server crashed or sent something unreadable."""


class RefusalError(OraclesError):
    """The server answered a request with an error."""

    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


class ServerDownError(OraclesError):
    """The server failed and has not been restarted yet."""

    def __init__(self, reason: str, hint: str) -> None:
        super().__init__(f"{reason}; {hint}")
        self.reason = reason
