import signal

import pytest

_HANG_SECONDS = 120


@pytest.fixture(autouse=True)
def _nothing_hangs():
    # `pytest.fail` raises no `Exception`, so the hook cannot turn it into a notice.
    previous = signal.signal(signal.SIGALRM, lambda *_: pytest.fail("it hangs"))
    signal.alarm(_HANG_SECONDS)
    yield
    signal.alarm(0)
    signal.signal(signal.SIGALRM, previous)
