import httpx
import pytest

from harness.fakes.listener import Listener


@pytest.fixture
def fake():
    with Listener() as listener:
        yield listener


def test_a_declared_route_answers_and_records(fake):
    url = fake.route("POST", "/hook", {"seen": True}, status=202)

    answer = httpx.post(url, params={"q": "1"}, json={"text": "hi"}, headers={"X-Sign": "abc"}, trust_env=False)

    assert (answer.status_code, answer.json()) == (202, {"seen": True})
    heard = fake.wait_for("/hook")
    assert (heard.json(), heard.query["q"], heard.headers["x-sign"]) == ({"text": "hi"}, "1", "abc")
    assert fake.problems() == []


def test_an_undeclared_request_and_an_uncalled_route_are_problems(fake):
    fake.route("GET", "/wanted")
    fake.route("GET", "/perhaps", optional=True)

    httpx.get(f"{fake.url}/other", trust_env=False)

    assert fake.problems() == [
        "The listener has no route for GET /other",
        "The listener's route GET /wanted was never called",
    ]
