import pytest


@pytest.fixture
def channels_on(configure):
    configure("admin", ENABLE_CHANNELS=True)
