import pytest

from harness.fakes.media.realtime import Realtime
from harness.fakes.media.speech import Speech
from harness.fakes.network.proxy import Proxy


@pytest.fixture
def speech(fake):
    return fake(Speech)


@pytest.fixture
def realtime(fake):
    return fake(Realtime)


@pytest.fixture
def text():
    """With characters that an engine's request has to escape."""
    return "Grüße & <b>thanks</b>"


@pytest.fixture
def fixed_hosts(fake, speech):
    """Settings that lead to the engines whose addresses no admin page can set."""
    proxy = fake(Proxy)
    for host in "api.deepgram.com", "api.openai.com":
        proxy.serve(host, speech)
    # To trust the proxy's certificate instead, the server would have to load all its libraries again.
    return {**speech.env, "https_proxy": proxy.url, "AIOHTTP_CLIENT_SESSION_SSL": "false"}


@pytest.fixture
def server(package_instance_with, fixed_hosts):
    return package_instance_with({**fixed_hosts, "ENABLE_FORWARD_USER_INFO_HEADERS": "true"})


@pytest.fixture
def use(server, configure, make_user):
    """`use(tts=..., stt=...)`: set the engines of `server`, and get the client of a person there."""

    def choose(**groups):
        configure("audio", on=server, **groups)
        return make_user(on=server).client()

    return choose
