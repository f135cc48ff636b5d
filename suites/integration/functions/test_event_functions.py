import pytest

from harness.client import functions, prompts
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

REPORTER = """
import httpx
from pydantic import BaseModel

class Event:
    class Valves(BaseModel):
        url: str = ""

    def __init__(self):
        self.valves = self.Valves()

    async def event(self, event, __event_name__, __id__):
        if __event_name__ == "prompt.created":
            async with httpx.AsyncClient(trust_env=False) as client:
                await client.post(self.valves.url, json={"function": __id__, "event": event})
"""


@pytest.fixture
def reporter(admin, listener):
    def install(path, *, optional=False, **options):
        function = functions.create(admin, REPORTER, **options)
        url = listener.route("POST", path, optional=optional)
        ok(admin.client().post(f"{function.url}/valves/update", json={"url": url}))
        return function

    return install


def test_an_event_function_is_told_who_did_what(admin, listener, reporter):
    function = reporter("/audit")

    prompt = prompts.create(admin)

    report = listener.wait_for("/audit").json()
    assert report["function"] == function.id
    assert (report["event"]["actor"]["id"], report["event"]["subject"]["id"]) == (admin.id, prompt.id)


def test_an_event_function_that_is_off_is_told_nothing(admin, listener, reporter):
    reporter("/off", optional=True, active=False)
    reporter("/on")

    prompts.create(admin)

    listener.wait_for("/on")
    assert listener.requests("/off") == []


def test_an_event_function_that_raises_stops_neither_the_request_nor_the_others(instance, admin, listener, reporter):
    instance.allow_traceback("Out of order", because="the first function raises")
    functions.create(admin, "class Event:\n    def event(self, event): raise RuntimeError('Out of order')")
    reporter("/audit")

    created = admin.client().post("/api/v1/prompts/create", json={"command": "a", "name": "A", "content": "A"})

    assert listener.wait_for("/audit").json()["event"]["subject"]["id"] == created.json()["id"]
