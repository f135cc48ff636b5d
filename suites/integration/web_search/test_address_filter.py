"""Pages that the server must not fetch, whoever names them. The forbidden place is always our own listener."""

import pytest

from harness.chat import use_tool
from harness.fakes.web.loaders import WebLoader
from harness.fakes.web.pages import publish


@pytest.fixture
def secret(listener, engine):
    engine.hits = [publish(listener, "Secret", "For this machine only.", optional=True)]
    return engine.hits[0].link


BY_DEFAULT = pytest.param({}, id="by default")
BY_RANGE = {"ENABLE_RAG_LOCAL_WEB_FETCH": True, "WEB_FETCH_FILTER_LIST": "!127.0.0.0/8"}


@pytest.fixture(params=[BY_DEFAULT, pytest.param(BY_RANGE, id="by a range in the filter list")])
def server(request, instance_with, engine, configure):
    made = instance_with(request.param)
    made.allow_traceback("URL you provided is invalid", because="the address is refused")
    configure("retrieval", web=engine.play("searxng"), on=made)
    return made


def test_a_search_result_on_a_forbidden_address_is_not_fetched(search, engine, listener, secret):
    found = search("secret")

    assert (found.status_code, engine.queries) == (400, ["secret"])
    assert listener.requests() == []


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_the_model_cannot_fetch_a_forbidden_address(user, upstream, listener, secret, host):
    arguments = {"url": secret.replace("127.0.0.1", host)}

    told = use_tool(upstream, user, "fetch_url", arguments, features={"web_search": True})

    assert listener.requests() == []
    assert "invalid" in told["error"]


@pytest.mark.parametrize(
    "server",
    [BY_DEFAULT, pytest.param(BY_RANGE, id="by a range", marks=pytest.mark.regression(27823, fixed_in="0.11.1"))],
    indirect=True,
)
def test_a_forbidden_address_is_not_handed_to_a_loader(set_web, search, fake, secret):
    loader = fake(WebLoader)
    set_web(**loader.play("external"))

    assert (search("secret").status_code, loader.requests()) == (400, [])
