import pytest

from harness.fakes.media.images import Images


@pytest.fixture
def images(fake):
    return fake(Images)
