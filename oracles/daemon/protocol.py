"""The request and the reply that pass between a client and a handler."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Request:
    args: list[str]
    cwd: str
    env: Mapping[str, str]
    stdin: bytes
    started: float
    """When the hook's process began, on the monotonic clock."""
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Set if the hook is killed before it gets its answer."""


@dataclass(frozen=True)
class Reply:
    stdout: str = ""
    stderr: str = ""
    status: int = 0
    afterwards: tuple[Callable[[], None], ...] = ()
    """Work for the daemon once the hook has its answer. It is skipped without a daemon."""
    record: Callable[[], None] = lambda: None
    """Bookkeeping that runs before `afterwards`, also without a daemon. It never raises."""

    @property
    def output(self) -> tuple[bytes, bytes]:
        stdout, stderr = (
            text.encode(errors="backslashreplace") for text in (self.stdout, self.stderr)
        )
        return stdout, stderr


Handler = Callable[[Request], Reply]
