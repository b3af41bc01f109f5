import pytest
from hypothesis import HealthCheck, settings

from tests.sandbox import sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile("seeded")


@pytest.fixture
def box():
    with sandbox() as box:
        yield box


@pytest.fixture
def agent(box):
    return box.agent()
