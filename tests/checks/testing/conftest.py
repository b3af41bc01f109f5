import pytest


@pytest.fixture(autouse=True)
def _turned_on(box):
    box.personal("[oracle.tests]\nenabled = true\n")
