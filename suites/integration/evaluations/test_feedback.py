"""Ratings, the admin's lists of them, the leaderboard and the arena."""

import pytest

from harness import access, reply
from harness.chat import SECOND_MODEL, ask
from harness.client import feedback, grants, models
from harness.client.feedback import URL
from harness.instance.http import MAY_BE_MISSING, ok


def comments(listing):
    return [item["data"]["comment"] for item in ok(listing)["items"]]


def test_a_rating_is_stored_for_its_author_whatever_it_claims(admin, user):
    snapshot = {"chat": {"title": "Plan"}}
    form = feedback.form(-1, comment="Wrong") | {"snapshot": snapshot, "user_id": admin.id}

    given = user.client().post(f"{URL}/feedback", json=form).json()

    stored = ok(admin.client().get(f"{URL}/feedback/{given['id']}"))
    assert (stored["user_id"], stored["data"]["rating"], stored["snapshot"]) == (user.id, -1, snapshot)
    assert comments(user.client().get(f"{URL}/feedbacks/user")) == ["Wrong"]
    assert comments(admin.client().get(f"{URL}/feedbacks/user")) == []


@pytest.mark.parametrize(
    ("method", "body", "changes"),
    [("GET", None, False), ("POST", feedback.form(-1), True), ("DELETE", None, True)],
    ids=["read", "change", "delete"],
)
def test_a_rating_belongs_to_its_author_and_the_admins(cast, method, body, changes):
    outcome = access.matrix(
        cast, lambda: feedback.give(cast.owner), lambda client, given: client.request(method, given.url, json=body)
    )

    assert outcome.allowed == {"owner", "admin"}
    assert outcome.changed == (outcome.allowed if changes else set())


@pytest.mark.parametrize(
    "route",
    [
        "GET feedbacks/list",
        "GET feedbacks/models",
        "GET feedbacks/all/ids",
        "GET feedbacks/all/export",
        "GET leaderboard",
        "GET leaderboard/scripted/history",
        "DELETE feedbacks/all",
    ],
)
def test_everyones_ratings_are_for_admins(cast, route):
    method, path = route.split()

    outcome = access.matrix(
        cast, lambda: feedback.give(cast.owner), lambda client, _: client.request(method, f"{URL}/{path}")
    )

    assert outcome.allowed == {"admin"}


def test_an_admin_lists_and_exports_ratings_by_model(admin, user):
    first, second = feedback.give(user, 1, "b", comment="Of b"), feedback.give(admin, 1, "a", comment="Of a")

    def get(path, **params):
        return admin.client().get(f"{URL}/feedbacks/{path}", params=params)

    assert get("models").json() == ["a", "b"]
    assert comments(get("list", order_by="model_id", direction="asc")) == ["Of a", "Of b"]
    assert comments(get("list", model_id="b")) == ["Of b"]
    assert [each["id"] for each in get("all/export", model_id="b").json()] == [first.id]
    assert {each["id"] for each in get("all/ids").json()} == {first.id, second.id}


@pytest.mark.parametrize(("path", "left"), [("feedbacks", ["Theirs"]), ("feedbacks/all", [])], ids=["own", "all"])
def test_ratings_are_deleted_in_bulk(admin, user, path, left):
    feedback.give(admin, comment="Mine")
    feedback.give(user, comment="Theirs")

    deleted = admin.client().delete(f"{URL}/{path}")

    assert deleted.json() is True
    assert comments(admin.client().get(f"{URL}/feedbacks/list")) == left


@pytest.mark.parametrize(("rating", "winner", "loser"), [(1, "a", "b"), (-1, "b", "a")], ids=["up", "down"])
def test_a_comparison_moves_sixteen_elo_points_between_equal_models(admin, user, rating, winner, loser):
    feedback.give(user, rating, "a", against="b")
    feedback.give(user, 1, "without a rival")

    entries = admin.client().get(f"{URL}/leaderboard").json()["entries"]

    scores = [(each["model_id"], each["rating"], each["won"], each["lost"]) for each in entries]
    assert scores == [(winner, 1016, 1, 0), (loser, 984, 0, 1)]


@pytest.mark.parametrize(
    "model", ["plain", pytest.param("with/slash", marks=pytest.mark.regression(30455, fixed_in="0.12.0"))]
)
def test_a_models_history_counts_its_wins_and_losses(admin, user, model):
    for rating in 1, 1, -1:
        feedback.give(user, rating, model)
    feedback.give(user, 1, "another")

    chart = admin.client().get(f"{URL}/leaderboard/{model}/history", params={"days": 7}, extensions=MAY_BE_MISSING)

    assert chart.headers["content-type"] == "application/json"
    days = chart.json()["history"]
    assert (len(days), sum(day["won"] for day in days), sum(day["lost"] for day in days)) == (7, 2, 1)


def test_an_arena_model_is_answered_by_one_of_its_models(admin, user, upstream, preserve):
    preserve("evaluations")
    meta = {"model_ids": [SECOND_MODEL], "access_grants": grants.grants([grants.EVERYONE])}
    settings = {
        "ENABLE_EVALUATION_ARENA_MODELS": True,
        "EVALUATION_ARENA_MODELS": [{"id": "duel", "name": "Duel", "meta": meta}],
    }
    upstream.queue(reply.text("Guess who"))

    admin.client().post(f"{URL}/config", json=settings)

    assert admin.client().get(f"{URL}/config").json() == settings
    assert "duel" in models.listed(user)
    assert ask(user.client(), "Hello", model="duel").content == "Guess who"
    assert upstream.chat_requests()[0]["model"] == SECOND_MODEL
