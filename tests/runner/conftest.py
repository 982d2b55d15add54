import pytest

from tests.runner.terminal import Terminal


@pytest.fixture
def harness(tmp_path):
    return Terminal(tmp_path / "work")


@pytest.fixture
def started(harness):
    harness.start()
    return harness
