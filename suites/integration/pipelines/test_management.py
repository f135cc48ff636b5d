"""An admin manages what is installed on a Pipelines server."""

import pytest

from harness.client import models
from harness.fakes.models.pipelines import PIPE
from harness.instance.http import ok
from harness.wait import wait_for

URL = "/api/v1/pipelines"
AT = {"urlIdx": 1}
SOURCE = b"class Pipeline:\n    pass\n"
CALLS = {
    "list": ("GET", "/", {"params": AT}),
    "add": ("POST", "/add", {"json": AT | {"url": "rhyme.py"}}),
    "upload": ("POST", "/upload", {"data": AT, "files": {"file": ("rhyme.py", SOURCE)}}),
    "delete": ("DELETE", "/delete", {"json": AT | {"id": PIPE}}),
    "valves": ("GET", f"/{PIPE}/valves", {"params": AT}),
    "spec": ("GET", f"/{PIPE}/valves/spec", {"params": AT}),
    "update": ("POST", f"/{PIPE}/valves/update", {"params": AT, "json": {}}),
}


def installed(admin):
    return [each["id"] for each in ok(admin.client().get(f"{URL}/", params=AT))["data"]]


def test_only_connections_that_are_pipelines_servers_are_listed(admin, pipelines):
    assert admin.client().get(f"{URL}/list").json() == {"data": [{"url": pipelines.base_url, "idx": 1}]}


def test_an_uploaded_pipeline_becomes_a_model_and_leaves_no_copy(instance, admin, pipelines):
    uploaded = admin.client().post(f"{URL}/upload", data=AT, files={"file": ("drafts/rhyme.py", SOURCE)})

    assert (uploaded.json()["status"], installed(admin)) == (True, [PIPE, "rhyme"])
    assert pipelines.installed["rhyme"].source == SOURCE
    assert list(instance.data_dir.rglob("rhyme.py")) == []
    wait_for(lambda: "rhyme" in models.listed(admin), what="the new model")


def test_a_file_that_is_not_python_is_not_sent(admin, pipelines):
    uploaded = admin.client().post(f"{URL}/upload", data=AT, files={"file": ("rhyme.txt", SOURCE)})

    assert (uploaded.status_code, pipelines.requests("/pipelines/upload")) == (400, [])


def test_the_address_of_a_pipeline_is_left_for_the_pipelines_server_to_fetch(admin, pipelines, listener):
    address = f"{listener.url}/rhyme.py"

    added = admin.client().post(f"{URL}/add", json=AT | {"url": address})

    assert (added.json()["status"], installed(admin)) == (True, [PIPE, "rhyme"])
    assert (pipelines.installed["rhyme"].source, listener.requests()) == (address, [])


def test_a_deleted_pipeline_is_no_longer_a_model(admin, pipelines):
    assert PIPE in models.listed(admin)

    deleted = admin.client().request("DELETE", f"{URL}/delete", json=AT | {"id": PIPE})

    assert (deleted.json()["status"], installed(admin)) == (True, [])
    wait_for(lambda: PIPE not in models.listed(admin), what="the model to go")


def test_valves_are_described_read_and_changed(admin, pipelines):
    client, valves = admin.client(), f"{URL}/{PIPE}/valves"
    assert list(client.get(f"{valves}/spec", params=AT).json()["properties"]) == ["scheme"]
    assert client.get(valves, params=AT).json() == {"scheme": "ABAB"}

    updated = client.post(f"{valves}/update", params=AT, json={"scheme": "AABB"})

    assert updated.json() == client.get(valves, params=AT).json() == {"scheme": "AABB"}


@pytest.mark.parametrize(("method", "path", "request_"), CALLS.values(), ids=CALLS)
def test_the_status_of_a_refusal_is_passed_on(instance, admin, pipelines, method, path, request_):
    instance.allow_traceback("ClientResponseError", because="the Pipelines server refuses the key")
    pipelines.fail("refused")

    assert admin.client().request(method, URL + path, **request_).status_code == 401


@pytest.mark.known_bug("The answer is read after its connection was released, so its reason is lost")
def test_the_reason_of_a_refusal_is_passed_on(instance, admin, pipelines, listener):
    instance.allow_traceback("ClientResponseError", because="the Pipelines server refuses the address")

    added = admin.client().post(f"{URL}/add", json=AT | {"url": f"{listener.url}/rhyme.txt"})

    assert added.json() == {"detail": "That is no Python file"}


@pytest.mark.known_bug("The error is sent with the status of the unreadable answer, which is 200")
@pytest.mark.parametrize("how", ["malformed", "empty"])
def test_an_unreadable_answer_is_an_error(instance, admin, pipelines, how):
    instance.allow_traceback("get_pipelines", because="the answer is no JSON")
    pipelines.fail(how, "/pipelines")

    assert admin.client().get(f"{URL}/", params=AT).is_error
