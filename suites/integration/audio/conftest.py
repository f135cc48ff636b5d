import uuid

import pytest

from harness.fakes.media.realtime import Realtime
from harness.fakes.media.speech import Speech


@pytest.fixture
def speech(fake):
    return fake(Speech)


@pytest.fixture
def realtime(fake):
    return fake(Realtime)


@pytest.fixture
def text():
    """New for each test, since a server keeps on disk all that it has ever read aloud."""
    return f"Grüße & <b>thanks</b>, {uuid.uuid4()}"


@pytest.fixture
def server(package_instance_with, speech):
    """A server that also finds the engines whose addresses no admin page can set."""
    return package_instance_with(speech.env)


@pytest.fixture
def use(server, configure, make_user):
    """`use(tts=..., stt=...)`: set the engines of `server`, and get the client of a person there."""

    def choose(**groups):
        configure("audio", on=server, **groups)
        return make_user(on=server).client()

    return choose
