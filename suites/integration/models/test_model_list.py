"""The models that people may choose from, arenas among them."""

import pytest

from harness import reply
from harness.chat import MODEL, SECOND_MODEL, UNLISTED_MODEL, ask
from harness.client import models
from harness.client.grants import grants
from harness.fakes.media.samples import data_url, png


@pytest.mark.smoke
def test_a_model_without_a_record_is_for_admins_only(admin, user):
    assert models.listed(user).keys() == {MODEL, SECOND_MODEL}
    assert UNLISTED_MODEL in models.listed(admin)


def test_sharing_a_providers_model_opens_it_to_that_user(admin, user, make_user):
    form = {"id": UNLISTED_MODEL, "access_grants": grants([user])}

    shared = admin.client().post("/api/v1/models/model/access/update", json=form)

    assert shared.status_code == 200
    assert UNLISTED_MODEL in models.listed(user)
    assert UNLISTED_MODEL not in models.listed(make_user())


def test_the_base_list_has_the_providers_models_and_no_presets(admin, user):
    models.create(admin)

    listed = admin.client().get("/api/models/base")

    assert {model["id"] for model in listed.json()["data"]} == {MODEL, SECOND_MODEL, UNLISTED_MODEL}
    assert user.client().get("/api/models/base").status_code == 401


def test_an_admin_sets_the_order(user, configure):
    configure("models", MODEL_ORDER_LIST=[SECOND_MODEL, MODEL])

    assert list(models.listed(user)) == [SECOND_MODEL, MODEL]


@pytest.fixture
def arena(configure, user):
    def make(**meta):
        model = {"id": "duel", "name": "Duel", "meta": {"access_grants": grants([user]), **meta}}
        configure("evaluations", ENABLE_EVALUATION_ARENA_MODELS=True, EVALUATION_ARENA_MODELS=[model])
        models.listed(user)

    return make


@pytest.mark.parametrize(
    "choice",
    [
        pytest.param({"model_ids": [SECOND_MODEL]}, id="included"),
        pytest.param({"model_ids": [MODEL, UNLISTED_MODEL], "filter_mode": "exclude"}, id="not-excluded"),
    ],
)
def test_an_arena_answers_with_one_of_its_models_and_records_which(user, upstream, arena, choice):
    arena(**choice)
    upstream.queue(reply.text("Guess who"))

    answer = ask(user.client(), "Hello", model="duel")

    assert (answer.content, answer.message["model"]) == ("Guess who", "duel")
    assert answer.message["selectedModelId"] == upstream.chat_requests()[0]["model"] == SECOND_MODEL


def test_an_arena_is_closed_to_those_it_is_not_shared_with(user, make_user, arena):
    arena(model_ids=[MODEL])
    stranger = make_user()

    asked = stranger.client().post(
        "/api/chat/completions", json={"model": "duel", "messages": [{"role": "user", "content": "Hello"}]}
    )

    assert asked.is_client_error
    assert ["duel" in models.listed(person) for person in (user, stranger)] == [True, False]


@pytest.mark.parametrize("shared", [True, False], ids=["shared", "private"])
@pytest.mark.regression(29700, fixed_in="0.11.4")
def test_an_arenas_picture_is_shown_only_to_its_people_and_admins(admin, user, make_user, arena, shared):
    picture = data_url(png())
    arena(profile_image_url=picture, access_grants=grants([user] if shared else []))

    answers = [each.client().get("/api/v1/models/model/profile/image?id=duel") for each in (admin, user, make_user())]

    assert [each.content == png() for each in answers] == [True, shared, False]


def test_switching_arenas_off_removes_them(user, arena, configure):
    arena()
    assert "duel" in models.listed(user)

    configure("evaluations", ENABLE_EVALUATION_ARENA_MODELS=False)

    assert "duel" not in models.listed(user)


@pytest.mark.regression(31309, fixed_in="0.12.0")
def test_an_arena_keeps_its_people_and_models_when_an_admin_edits_it(admin, user, upstream, arena):
    arena(model_ids=[SECOND_MODEL])

    models.create(admin, "Renamed", id="duel", base=None)

    assert models.listed(user).get("duel", {}).get("name") == "Renamed"
    upstream.queue(reply.text("Guess who", model=SECOND_MODEL))
    assert ask(user.client(), "Hello", model="duel").content == "Guess who"


@pytest.mark.regression(29662, fixed_in="0.11.4")
@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_an_arena_passes_on_the_error_of_its_provider(user, upstream, arena, stream):
    arena(model_ids=[MODEL])
    upstream.queue(reply.error(429, "Slow down"))
    form = {"model": "duel", "prompt": "Hello", "responses": [], "stream": stream}

    merged = user.client().post("/api/v1/tasks/moa/completions", json=form)

    assert "Slow down" in merged.text
