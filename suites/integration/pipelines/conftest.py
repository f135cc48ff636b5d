import pytest

from harness.client import connections
from harness.fakes.models.pipelines import Pipelines


@pytest.fixture
def pipelines(instance, fake):
    """A Pipelines server, as the connection with the index 1."""
    connections.add(instance, fake(Pipelines))
    return fake(Pipelines)
