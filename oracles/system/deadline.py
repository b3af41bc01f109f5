"""How long a piece of work may go on."""

import math
import threading
import time
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Deadline:
    at: float = math.inf
    """On the monotonic clock, which all processes of a machine share."""
    abandoned: threading.Event = field(default_factory=threading.Event)
    """Set once nobody waits for the answer. Derived deadlines share it."""

    @property
    def remaining(self) -> float:
        return 0.0 if self.abandoned.is_set() else max(0.0, self.at - time.monotonic())

    def within(self, seconds: float) -> "Deadline":
        """Return this deadline, or one `seconds` from now if that is sooner."""
        return Deadline(min(self.at, time.monotonic() + seconds), self.abandoned)

    def without_limit(self) -> "Deadline":
        return Deadline(math.inf, self.abandoned)
