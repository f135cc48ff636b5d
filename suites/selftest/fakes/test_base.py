import httpx
import pytest

from harness.fakes.base import Fake, route
from harness.fakes.forms import Upload


class Greeter(Fake):
    name = "greeter"

    @route("POST", "/greet/{person}")
    async def greet(self, request, person):
        return {"hello": person}


@pytest.fixture
def greeter():
    with Greeter() as fake, httpx.Client(base_url=fake.url, trust_env=False) as fake.client:
        yield fake


def test_a_route_gets_its_parameters_and_any_other_request_is_a_problem(greeter):
    assert greeter.client.post("/greet/Ann Lee").json() == {"hello": "Ann Lee"}

    assert greeter.client.get("/greet/Ann").status_code == 400
    assert greeter.problems() == ["The greeter has no route for GET /greet/Ann"]


def test_a_failure_is_given_as_often_as_asked_and_only_on_its_path(greeter):
    greeter.fail("error", "/Bob", times=1)

    statuses = [greeter.client.post(f"/greet/{person}").status_code for person in ("Ann", "Bob", "Bob")]

    assert statuses == [200, 500, 200]
    assert greeter.problems() == []


def test_a_failure_that_nobody_meets_is_a_problem(greeter):
    greeter.fail("error", "/Bob")

    assert greeter.problems() == ["The greeter was to fail at /Bob, but was not asked"]


@pytest.mark.parametrize(
    ("how", "error"),
    [("hang", httpx.ReadTimeout), ("cut", httpx.RemoteProtocolError), ("malformed", ValueError), ("empty", ValueError)],
)
def test_a_client_sees_each_failure(greeter, how, error):
    greeter.fail(how)

    with pytest.raises(error):
        greeter.client.post("/greet/Ann", timeout=0.2 if how == "hang" else 20).json()


def test_a_form_is_read_back_with_its_files(greeter):
    content = bytes(range(256)) + b"\r\n"

    greeter.client.post("/greet/Ann", data={"tag": ["é", "b"]}, files={"file": ("a b.wav", content, "audio/wav")})
    greeter.client.post("/greet/Ann", data={"text": "é &"})

    assert [request.form() for request in greeter.requests()] == [
        {"tag": ["é", "b"], "file": Upload("a b.wav", "audio/wav", content)},
        {"text": "é &"},
    ]
