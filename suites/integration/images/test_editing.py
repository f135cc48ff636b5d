"""Editing pictures, with each engine."""

import io

import pytest
from PIL import Image

from harness.client import files
from harness.fakes.media import samples
from harness.fakes.media.easel import MODEL, Drawn

PHOTO, SKETCH = samples.png(shade=1), samples.png(shade=2)
# The end of the path at which each engine first gets the picture.
TAKES = {"openai": "/edits", "gemini": ":generateContent", "comfyui": "/upload/image"}


def edit(person, image, **form):
    form = {"image": image, "prompt": "Add a hat", **form}
    body = form if person.instance.target.has("0.10.0") else {"form_data": form}
    return person.client().post("/api/v1/images/edit", json=body)


def saved_as(kind, size=(8, 8), **options):
    Image.new("RGB", size).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.mark.parametrize("engine", TAKES)
def test_a_picture_is_edited_into_a_new_file(user, configure, images, engine):
    configure("images", **images.editing(engine))
    photo = files.upload(user, "photo.png", PHOTO, process=False)

    answer = edit(user, f"{photo.url}/content")

    assert images.drawn == [Drawn("Add a hat", MODEL, None, (PHOTO,))]
    assert [user.client().get(each["url"]).content for each in answer.json()] == images.made
    assert user.client().get(f"{photo.url}/content").content == PHOTO


@pytest.mark.parametrize("engine", ["openai", "gemini"])
def test_several_pictures_arrive_in_order(user, configure, images, engine):
    configure("images", **images.editing(engine))

    edit(user, [files.upload(user, "photo.png", PHOTO, process=False).id, samples.data_url(SKETCH)])

    assert [each.sources for each in images.drawn] == [(PHOTO, SKETCH)]


def test_openai_gets_the_size_number_and_background(user, configure, images):
    configure("images", **images.editing(IMAGE_EDIT_SIZE="256x256"))

    answer = edit(user, samples.data_url(PHOTO), n=2, background="transparent")

    sent = images.received[0].form()
    assert (sent["size"], sent["background"], len(answer.json())) == ("256x256", "transparent", 2)


@pytest.mark.regression(29220, fixed_in="0.11.4")
def test_a_stored_picture_is_found_whatever_host_its_address_names(user, configure, images, listener):
    configure("images", **images.editing())
    photo = files.upload(user, "photo.png", PHOTO, process=False)

    edit(user, f"{listener.url}{photo.url}/content")

    assert [each.sources for each in images.drawn] == [(PHOTO,)]


def test_a_stored_webp_reaches_openai_as_one(user, configure, images):
    configure("images", **images.editing())

    answer = edit(user, files.upload(user, "photo.webp", saved_as("webp"), process=False).id)

    assert (answer.status_code, images.received[0].form()["image"].content_type) == (200, "image/webp")


@pytest.mark.known_bug("Every picture is announced to Gemini as a PNG")
def test_a_jpeg_reaches_gemini_as_one(user, configure, images):
    configure("images", **images.editing("gemini"))

    edit(user, samples.data_url(saved_as("jpeg"), "image/jpeg"))

    assert images.received[0].json()["contents"][0]["parts"][1]["inline_data"]["mime_type"] == "image/jpeg"


@pytest.mark.since("0.10.0")
def test_a_photo_that_was_taken_sideways_reaches_openai_upright(user, configure, images):
    configure("images", **images.editing())
    turned = Image.Exif()
    turned[274] = 6  # Orientation: a quarter turn.

    edit(user, samples.data_url(saved_as("jpeg", (16, 8), exif=turned), "image/jpeg"))

    assert Image.open(io.BytesIO(images.drawn[0].sources[0])).size == (8, 16)


def test_another_persons_picture_cannot_be_edited(user, make_user, configure, images):
    configure("images", **images.editing())
    photo = files.upload(user, "photo.png", PHOTO, process=False)

    own, foreign = edit(user, photo.id), edit(make_user(), photo.id)

    assert (own.status_code, foreign.is_client_error, len(images.drawn)) == (200, True, 1)


@pytest.mark.parametrize("closed_by", ["switch", "permission"])
def test_a_person_who_may_not_edit_never_reaches_the_engine(user, configure, images, closed_by):
    configure("images", **images.editing())
    assert edit(user, samples.data_url(PHOTO)).status_code == 200

    if closed_by == "switch":
        configure("images", ENABLE_IMAGE_EDIT=False)
    else:
        configure("permissions", features={"image_generation": False})

    assert (edit(user, samples.data_url(PHOTO)).status_code, len(images.drawn)) == (403, 1)


@pytest.mark.parametrize("how", ["refused", "malformed", "empty"])
@pytest.mark.parametrize("engine", TAKES)
def test_a_failing_engine_gives_an_error_and_leaves_no_file(instance, user, configure, images, engine, how):
    configure("images", **images.editing(engine))
    images.fail(how, TAKES[engine], times=1)

    failed, again = edit(user, samples.data_url(PHOTO)), edit(user, samples.data_url(PHOTO))

    assert (failed.status_code, again.status_code) == (400, 200)
    assert files.on_disk(instance) == images.made
