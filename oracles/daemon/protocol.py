"""The inputs and outputs of a hook or a command, as they are carried to whoever does the work."""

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
    """Set if the hook is ended before it has its answer."""


@dataclass(frozen=True)
class Reply:
    stdout: str = ""
    stderr: str = ""
    status: int = 0
    afterwards: tuple[Callable[[], None], ...] = ()
    """Work for the daemon once the hook has its answer. Without a daemon it is left undone."""
    record: Callable[[], None] = lambda: None
    """Bookkeeping that comes before that, and is done without a daemon too. It never raises."""


Handler = Callable[[Request], Reply]
