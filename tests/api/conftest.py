import pytest

from tests.api.server import Server


@pytest.fixture
def server():
    return Server()
