"""Generating pictures, with each engine."""

import io
import json

import pytest
from PIL import Image

from harness.client import config, files
from harness.fakes.media import comfyui
from harness.fakes.media.easel import MODEL, MODELS, OTHER_MODEL, Drawn
from harness.fakes.media.keys import KEY, LOGIN

URL = "/api/v1/images"
PROMPT = 'A "grey" cat, à la 北斎'
# The end of the path at which each engine draws.
DRAWS = {
    "openai": "/generations",
    "gemini": ":generateContent",
    "gemini-imagen": ":predict",
    "automatic1111": "/txt2img",
    "comfyui": "/prompt",
}


def generate(person, **form):
    return person.client().post(f"{URL}/generations", json={"prompt": PROMPT, **form})


def pictures(person, answer):
    return [person.client().get(each["url"]).content for each in answer.json()]


@pytest.mark.parametrize("engine", DRAWS)
def test_a_picture_is_drawn_and_kept_for_its_owner(user, make_user, configure, images, engine):
    configure("images", **images.generation(engine, IMAGE_SIZE="640x480"))

    answer = generate(user)

    assert images.drawn == [Drawn(PROMPT, MODEL, None if "gemini" in engine else "640x480")]
    assert pictures(user, answer) == images.made
    assert make_user().client().get(answer.json()[0]["url"]).status_code == 404


@pytest.mark.parametrize("engine", ["openai", "gemini-imagen", "automatic1111", "comfyui"])
def test_a_request_chooses_the_number_and_the_size(user, configure, images, engine):
    configure("images", **images.generation(engine))

    answer = generate(user, n=3, size="256x128")

    assert (len(images.made), pictures(user, answer)) == (3, images.made)
    assert images.drawn[0].size == (None if "gemini" in engine else "256x128")


@pytest.mark.parametrize(("model", "more"), [("dall-e-3", {"response_format": "b64_json"}), ("gpt-image-1", {})])
def test_openai_gets_the_admins_version_and_parameters(user, configure, images, model, more):
    own = {"IMAGES_OPENAI_API_VERSION": "2025-04-01", "IMAGES_OPENAI_API_PARAMS": {"quality": "high"}}
    configure("images", **images.generation(IMAGE_GENERATION_MODEL=model, IMAGE_SIZE="1024x1024", **own))

    generate(user)

    [sent] = images.received
    assert sent.json() == {"model": model, "prompt": PROMPT, "n": 1, "size": "1024x1024", "quality": "high", **more}
    assert dict(sent.query) == {"api-version": "2025-04-01"}


def test_automatic1111_gets_the_steps_and_the_admins_parameters(user, configure, images):
    configure("images", **images.generation("automatic1111", IMAGE_STEPS=12, AUTOMATIC1111_PARAMS={"cfg_scale": 5}))

    generate(user, negative_prompt="dogs")

    sent = images.wait_for("/sdapi/v1/txt2img").json()
    assert (sent["steps"], sent["cfg_scale"], sent["negative_prompt"]) == (12, 5, "dogs")


def test_only_an_admin_changes_the_model_that_automatic1111_has_loaded(admin, user, configure, images):
    configure("images", **images.generation("automatic1111"))

    for person in user, admin:
        generate(person, model=OTHER_MODEL)

    assert [each.model for each in images.drawn] == [MODEL, OTHER_MODEL]


def test_comfyui_gets_the_steps_and_a_new_seed_each_time(user, configure, images):
    configure("images", **images.generation("comfyui", IMAGE_STEPS=12))

    generate(user)
    generate(user, steps=3)

    first, second = (sent.json()["prompt"]["sampler"]["inputs"] for sent in images.requests("/comfyui/prompt"))
    assert (first["steps"], second["steps"]) == (12, 3)
    assert first["seed"] != second["seed"]


@pytest.mark.parametrize(
    "node", ["PreviewImage", pytest.param("SaveImageAdvanced", marks=pytest.mark.regression(30404, fixed_in="0.12.0"))]
)
def test_a_comfyui_workflow_may_end_in_another_kind_of_node(user, configure, images, node):
    configure("images", **images.generation("comfyui", COMFYUI_WORKFLOW=comfyui.workflow(output=node)))

    answer = generate(user)

    assert pictures(user, answer) == [images.made[0]]


@pytest.mark.regression(29948, fixed_in="0.12.0")
@pytest.mark.parametrize("kind", ["jpeg", "webp"])
def test_a_picture_is_served_as_the_format_that_it_is(user, configure, images, kind):
    Image.new("RGB", (8, 8)).save(file := io.BytesIO(), kind)
    images.picture = file.getvalue()
    configure("images", **images.generation())

    served = user.client().get(generate(user).json()[0]["url"])

    assert (served.headers["content-type"], served.content) == (f"image/{kind}", images.picture)


def test_a_link_to_the_local_network_is_not_followed(instance, user, configure, images):
    instance.allow_traceback("Error loading image data", because="the link is refused")
    configure("images", **images.generation())
    images.links_to = images.url

    answer = generate(user)

    assert (answer.status_code, [sent.path for sent in images.received]) == (400, ["/v1/images/generations"])


def test_a_linked_picture_is_downloaded_where_that_is_allowed(instance_with, make_user, configure, images):
    server = instance_with({"ENABLE_RAG_LOCAL_WEB_FETCH": "true"})
    configure("images", on=server, **images.generation())
    images.links_to, person = images.url, make_user(on=server)

    answer = generate(person)

    assert pictures(person, answer) == [images.made[0]]


@pytest.mark.parametrize("how", ["error", "malformed", "empty", "cut"])
@pytest.mark.parametrize("engine", DRAWS)
def test_a_failing_engine_gives_an_error_and_leaves_no_file(instance, user, configure, images, engine, how):
    instance.allow_traceback("comfyui", because="ComfyUI's failures are logged")
    configure("images", **images.generation(engine))
    images.fail(how, DRAWS[engine], times=1)

    failed, again = generate(user), generate(user)

    assert (failed.status_code, again.status_code) == (400, 200)
    assert files.on_disk(instance) == images.made


@pytest.mark.parametrize("engine", ["openai", "gemini", "automatic1111", "comfyui"])
def test_an_engine_that_hangs_is_given_up(instance_with, make_user, configure, images, engine):
    server = instance_with({"AIOHTTP_CLIENT_TIMEOUT": 1})
    server.allow_traceback("TimeoutError", because="the engine hangs")
    configure("images", on=server, **images.generation(engine))
    images.fail("hang")

    assert generate(make_user(on=server)).status_code == 400


@pytest.mark.known_bug("A ComfyUI workflow that ends in an error counts as a success with no pictures")
def test_a_workflow_that_breaks_gives_an_error(user, configure, images):
    configure("images", **images.generation("comfyui"))
    images.breaks_with = "Out of memory"

    assert generate(user).status_code == 400


@pytest.mark.parametrize("closed_by", ["switch", "permission"])
def test_a_person_who_may_not_generate_never_reaches_the_engine(user, configure, images, closed_by):
    configure("images", **images.generation())
    assert generate(user).status_code == 200

    if closed_by == "switch":
        configure("images", ENABLE_IMAGE_GENERATION=False)
    else:
        configure("permissions", features={"image_generation": False})

    assert (generate(user).status_code, len(images.drawn)) == (403, 1)


@pytest.mark.parametrize("engine", ["automatic1111", "comfyui"])
def test_the_models_are_the_engines_own(user, configure, images, engine):
    configure("images", **images.generation(engine))

    listed = user.client().get(f"{URL}/models")

    assert [model["id"] for model in listed.json()] == list(MODELS)


@pytest.mark.since("0.11.4")
@pytest.mark.parametrize(("engine", "path", "key"), [("automatic1111", "/", LOGIN), ("comfyui", "/comfyui", KEY)])
def test_a_connection_is_verified_without_being_saved(admin, images, engine, path, key):
    before, form = config.read(admin.client(), "images"), {"engine": engine, "url": images.url + path}

    right, wrong = (admin.client().post(f"{URL}/verify", json={**form, "key": each}) for each in (key, "wrong"))

    assert (right.json(), wrong.status_code, len(images.received)) == (True, 400, 2)
    assert config.read(admin.client(), "images") == before


@pytest.mark.parametrize(
    "change", [{"IMAGE_SIZE": "large"}, {"IMAGE_SIZE": "auto"}, {"IMAGE_STEPS": -1}], ids=json.dumps
)
def test_impossible_settings_are_not_saved(admin, change):
    before = config.read(admin.client(), "images")

    saved = admin.client().post(f"{URL}/config/update", json=before | change)

    assert (saved.status_code, config.read(admin.client(), "images")) == (400, before)
