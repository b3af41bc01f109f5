import pytest


@pytest.fixture(autouse=True)
def _turned_on(box):
    # Our own plugins would more than double the time of each run.
    box.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    box.personal("[oracle.tests]\nenabled = true\n")
