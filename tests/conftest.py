import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.sandbox import Sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture
def box():
    # Not `tmp_path`, which is too long for a socket to lie in.
    with tempfile.TemporaryDirectory(prefix="o-", dir="/tmp") as folder:
        sandbox = Sandbox(Path(folder).resolve())
        try:
            yield sandbox
        finally:
            sandbox.close()


@pytest.fixture
def agent(box):
    return box.agent()
