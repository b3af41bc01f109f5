import pytest
from hypothesis import HealthCheck, settings

from tests import forwarders
from tests.sandbox import FORK_SERVER, sandbox

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("thorough", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile("seeded")


def pytest_sessionfinish():
    FORK_SERVER.close()


@pytest.fixture
def box(request):
    with sandbox() as box:
        box.may_fork = not request.node.get_closest_marker("real_executable")
        yield box


@pytest.fixture
def agent(box):
    return box.agent()


@pytest.fixture
def forwarder(box, request):
    forwarders.install(box, request.param)
