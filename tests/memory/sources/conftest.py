import pytest

from tests.memory.sources import gitea_server
from tests.memory.sources.fakes.forges import GitHub
from tests.memory.sources.user import User


@pytest.fixture
def user(box):
    return User(box)


@pytest.fixture
def start(request):
    """Starts a fake, and stops it after the test."""

    def started(kind):
        fake = kind()
        request.addfinalizer(fake.stop)
        return fake

    return started


@pytest.fixture
def github(user, start):
    return user.connect(start(GitHub))


@pytest.fixture(scope="session")
def gitea():
    with gitea_server.running() as server:
        yield server
