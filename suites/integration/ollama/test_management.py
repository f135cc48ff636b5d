"""An admin manages the models on an Ollama server."""

import hashlib
import json

import pytest

from harness.client import connections, files, models
from harness.fakes.models.ollama import LLAMA, PULLABLE, QWEN, Ollama, SecondOllama
from harness.wait import wait_for

GGUF = b"GGUF" + bytes(range(256)) * 10


def steps(response):
    return [json.loads(line.removeprefix("data: ")) for line in response.iter_lines() if line]


def test_a_pulled_model_joins_the_list(admin, addressed):
    ollama, index = addressed

    pulled = admin.client().post(f"/ollama/api/pull{index}", json={"model": PULLABLE})

    assert [step.get("completed") or step["status"] for step in steps(pulled)][1:] == [500, 1000, "success"]
    assert PULLABLE in ollama.models
    wait_for(lambda: PULLABLE in models.listed(admin), what="the new model")


def test_a_pull_reports_as_it_goes_and_ends_when_the_admin_hangs_up(admin, ollama):
    hold = ollama.hold_downloads()

    with admin.client().stream("POST", "/ollama/api/pull", json={"name": PULLABLE}) as pulling:
        assert any(json.loads(line).get("completed") == 500 for line in pulling.iter_lines())

    hold.wait_until_dropped()


def test_pulling_a_model_that_no_registry_has_ends_with_ollamas_error(admin, ollama):
    pulled = admin.client().post("/ollama/api/pull", json={"model": "nope"})

    assert steps(pulled)[-1] == {"error": "pull model manifest: file does not exist"}


def test_a_model_is_pushed(admin, addressed):
    ollama, index = addressed

    pushed = admin.client().request("DELETE", f"/ollama/api/push{index}", json={"model": QWEN})

    assert (steps(pushed)[-1], ollama.pushed) == ({"status": "success"}, [QWEN])


def test_a_model_is_created_from_another(admin, addressed):
    ollama, index = addressed
    form = {"model": "pirate:1b", "from": LLAMA, "system": "Arr.", "parameters": {"temperature": 1}}

    created = admin.client().post(f"/ollama/api/create{index}", json=form)

    assert steps(created)[-1] == {"status": "success"}
    assert (ollama.models[-1], ollama.wait_for("/api/create").json()) == ("pirate:1b", form)


def test_a_model_is_copied(admin, addressed):
    ollama, index = addressed

    copied = admin.client().post(f"/ollama/api/copy{index}", json={"source": LLAMA, "destination": "spare:1b"})

    assert (copied.json(), ollama.models) == (True, [LLAMA, QWEN, "spare:1b"])


def test_a_model_is_deleted(admin, addressed):
    ollama, index = addressed

    deleted = admin.client().request("DELETE", f"/ollama/api/delete{index}", json={"model": QWEN})

    assert (deleted.json(), ollama.models) == (True, [LLAMA])


@pytest.mark.parametrize("call", ["DELETE push", "POST copy", "DELETE delete", "POST show", "POST unload"])
def test_a_call_goes_to_the_server_that_has_the_model_and_an_unknown_one_to_none(instance, admin, ollama, fake, call):
    method, action = call.split()
    other = fake(SecondOllama)
    other.models = ["rare:1b"]
    connections.add(instance, other, public=False)

    def manage(model):
        form = {"source": model, "destination": "spare"} if action == "copy" else {"model": model}
        return admin.client().request(method, f"/ollama/api/{action}", json=form)

    unknown, known = manage("nope:1b"), manage("rare:1b")

    assert (unknown.status_code, "nope:1b" in unknown.text, known.status_code) == (400, True, 200)
    assert [sum(bool(each.body) for each in server.requests()) for server in (ollama, other)] == [0, 1]


def test_ollamas_refusal_is_passed_on(admin, ollama):
    created = admin.client().post("/ollama/api/create", json={"model": "two words", "from": LLAMA})

    assert (created.status_code, created.json()) == (400, {"detail": "invalid model name"})


def test_a_models_details_are_shown_to_those_who_may_use_it(user, ollama):
    shown, closed = (user.client().post("/ollama/api/show", json={"model": model}) for model in (LLAMA, QWEN))

    assert (shown.json()["modelfile"], closed.status_code) == (f"FROM {LLAMA}", 403)


@pytest.mark.known_bug("The prefix is not taken off, so Ollama does not know the model")
def test_a_prefixed_models_details_are_shown(instance, user, fake):
    connections.add(instance, fake(Ollama), prefix_id="attic")

    shown = user.client().post("/ollama/api/show", json={"model": f"attic.{LLAMA}"})

    assert shown.status_code == 200
    assert shown.json()["modelfile"] == f"FROM {LLAMA}"


@pytest.mark.parametrize("route", ["/ollama/api/unload", "/api/models/unload"])
def test_unloading_frees_a_model_on_every_server(instance, admin, fake, route):
    servers = fake(Ollama), fake(SecondOllama)
    for server in servers:
        server.loaded = {LLAMA, QWEN}
        connections.add(instance, server, public=False, prefix_id="attic")

    def running():
        return {model["model"]: model["urls"] for model in admin.client().get("/ollama/api/ps").json()["models"]}

    assert running() == {f"attic.{LLAMA}": [0, 1], f"attic.{QWEN}": [0, 1]}

    unloaded = admin.client().post(route, json={"model": f"attic.{LLAMA}"})

    assert (unloaded.json(), running()) == ({"status": True}, {f"attic.{QWEN}": [0, 1]})


@pytest.mark.regression(31921, fixed_in="0.12.0")
def test_an_unloaded_model_is_no_longer_listed_as_loaded_though_the_list_is_cached(instance, admin, fake, configure):
    configure("connections", ENABLE_BASE_MODELS_CACHE=True)
    fake(Ollama).loaded = {LLAMA}
    connections.add(instance, fake(Ollama))
    assert admin.client().get("/api/models", params={"refresh": True}).is_success
    assert models.listed(admin)[LLAMA]["loaded"]

    admin.client().post("/api/models/unload", json={"model": LLAMA})

    assert not models.listed(admin)[LLAMA]["loaded"]


@pytest.mark.parametrize("route", ["/ollama/api/unload", "/api/models/unload"])
def test_a_failed_unload_is_reported(instance, admin, ollama, route):
    instance.allow_traceback("out of order", because="Ollama fails")
    ollama.fail("error", "/api/generate")

    unloaded = admin.client().post(route, json={"model": LLAMA})

    assert (unloaded.status_code, "out of order" in unloaded.text) == (500, True)


def test_an_uploaded_file_becomes_a_model_of_its_name(instance, admin, addressed):
    ollama, index = addressed
    digest = f"sha256:{hashlib.sha256(GGUF).hexdigest()}"

    uploaded = admin.client().post(f"/ollama/models/upload{index}", files={"file": ("homemade.gguf", GGUF)})

    *_, progress, end = steps(uploaded)
    assert (progress["progress"], end["done"], end["blob"]) == (100, True, digest)
    assert (ollama.blobs, ollama.models[-1]) == ({digest: GGUF}, "homemade:latest")
    assert files.on_disk(instance) == []


def test_an_upload_that_ollama_does_not_take_ends_with_an_error(admin, ollama):
    ollama.fail("error", "/api/create")

    uploaded = admin.client().post("/ollama/models/upload", files={"file": ("homemade.gguf", GGUF)})

    assert "out of order" in steps(uploaded)[-1]["error"]


@pytest.mark.known_bug("The server keeps its copy of a model file that Ollama refused")
def test_a_refused_upload_leaves_no_file_behind(instance, admin, ollama):
    ollama.fail("error", hashlib.sha256(GGUF).hexdigest())

    admin.client().post("/ollama/models/upload", files={"file": ("homemade.gguf", GGUF)})

    assert files.on_disk(instance) == []


def test_a_model_file_is_not_downloaded_from_any_host(admin, addressed, listener):
    address = listener.route("GET", "/model.gguf", {}, optional=True)

    refused = admin.client().post(f"/ollama/models/download{addressed[1]}", json={"url": address})

    assert (refused.status_code, "allowed hosts" in refused.text, listener.requests()) == (400, True, [])
