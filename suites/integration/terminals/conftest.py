import pytest

from harness.client.terminals import connect
from harness.services.open_terminal import Endpoint


@pytest.fixture
def workshop(instance, open_terminal, user):
    """A real Open Terminal that `user` may use."""
    return connect(instance, open_terminal, user)


@pytest.fixture
def overheard(instance, listener, user):
    """Connects the listener as a terminal for `user`, to see exactly what a terminal is sent."""
    listener.route("GET", "/openapi.json", {"openapi": "3.1.0", "paths": {}}, optional=True)
    listener.route("GET", "/api/config", {"features": {}}, optional=True)
    return lambda key="terminal-key", **fields: connect(instance, Endpoint(listener.url, key), user, **fields)
