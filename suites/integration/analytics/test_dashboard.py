"""The figures on the admin's analytics page."""

from datetime import UTC, datetime

import pytest

from harness import access, reply
from harness.chat import ask
from harness.client import chats, feedback, groups
from harness.instance.http import ok

URL = "/api/v1/analytics"


def at(time):
    return int(datetime.fromisoformat(time).replace(tzinfo=UTC).timestamp())


def chat_at(person, title, time, model, tokens, replies=1):
    document = chats.document(title, *["Question", "Answer"] * replies)
    for message in document["messages"]:
        message["timestamp"] = at(time)
        if message["role"] == "assistant":
            message |= {"model": model, "usage": {"input_tokens": tokens[0], "output_tokens": tokens[1]}}
    return chats.restore(person, document)


@pytest.fixture
def ann(make_user):
    """She has had three short replies, and Bob a long one."""
    ann, bob = make_user(name="Ann"), make_user(name="Bob")
    chats.tag(ann, chat_at(ann, "Monday", "2025-03-03 09:30", "org/small", (1, 2), replies=2), "work")
    chat_at(ann, "Tuesday", "2025-03-04 10:30", "org/small", (1, 2))
    chat_at(bob, "Essay", "2025-03-04 11:30", "large", (100, 200))
    return ann


@pytest.fixture
def figures(admin):
    return lambda path, **params: ok(admin.client().get(f"{URL}/{path}", params=params))


def rows(items, *columns):
    return [tuple(item[column] for column in columns) for item in items]


def test_a_real_reply_counts_until_its_chat_is_deleted(user, upstream, figures):
    upstream.queue(reply.text("Hello", usage=(30, 12)))

    answer = ask(user.client(), "Hi")

    assert rows(figures("tokens")["models"], "model_id", "input_tokens", "output_tokens") == [("scripted", 30, 12)]
    ok(user.client().delete(answer.chat_url))
    assert figures("tokens")["total_tokens"] == 0


def test_replies_are_totalled_by_model_and_by_person(ann, figures):
    assert figures("summary") == {"total_messages": 4, "total_chats": 3, "total_models": 2, "total_users": 2}
    assert rows(figures("models")["models"], "model_id", "count") == [("org/small", 3), ("large", 1)]
    assert rows(figures("users")["users"], "name", "count", "total_tokens") == [("Ann", 3, 9), ("Bob", 1, 300)]
    assert rows(figures("tokens")["models"], "model_id", "total_tokens") == [("large", 300), ("org/small", 9)]


@pytest.mark.parametrize(("by", "replies", "tokens"), [("group", 3, 9), ("start", 2, 303), ("end", 2, 6)])
def test_a_filter_applies_to_every_figure(admin, ann, figures, by, replies, tokens):
    only = {
        "group": {"group_id": groups.create(admin, members=[ann]).id},
        "start": {"start_date": at("2025-03-04")},
        "end": {"end_date": at("2025-03-04")},
    }[by]

    assert figures("summary", **only)["total_messages"] == replies
    assert sum(each["count"] for each in figures("models", **only)["models"]) == replies
    assert sum(each["count"] for each in figures("users", **only)["users"]) == replies
    assert sum(sum(day["models"].values()) for day in figures("daily", **only)["data"]) == replies
    assert figures("tokens", **only)["total_tokens"] == tokens


def test_the_chart_has_every_day_of_its_range(ann, figures):
    days = figures("daily", start_date=at("2025-03-02"), end_date=at("2025-03-04 23:59"))["data"]

    assert rows(days, "date", "models") == [
        ("2025-03-02", {}),
        ("2025-03-03", {"org/small": 2}),
        ("2025-03-04", {"org/small": 1, "large": 1}),
    ]


@pytest.mark.regression(30977, fixed_in="0.12.0")
def test_the_hourly_chart_respects_the_group(admin, ann, figures):
    hours = {"granularity": "hourly", "start_date": at("2025-03-04 10:00"), "end_date": at("2025-03-04 11:59")}

    chart = figures("daily", **hours, group_id=groups.create(admin, members=[ann]).id)

    assert [hour["models"] for hour in chart["data"]] == [{"org/small": 1}, {}]


@pytest.mark.since("0.12.4")
def test_tokens_rank_people_and_are_compared_with_the_period_before(ann, figures):
    tuesday = {"start_date": at("2025-03-04"), "end_date": at("2025-03-05") - 1}

    [day] = figures("daily", **tuesday, metric="tokens", compare=True)["data"]

    assert (day["models"], day["previous"]["models"]) == ({"org/small": 3, "large": 300}, {"org/small": 6})
    assert rows(figures("users", metric="tokens", limit=1)["users"], "name") == [("Bob",)]


def test_a_models_page_shows_its_chats_ratings_and_tags(ann, figures):
    rated = ok(ann.client().get(f"{chats.URL}/"))[0]
    feedback.give(ann, -1, "org/small", chat_id=rated["id"])

    listed, overview = figures("models/org/small/chats"), figures("models/org/small/overview")

    assert (listed["total"], rows(listed["chats"], "user_name")) == (2, [("Ann",), ("Ann",)])
    assert overview["tags"] == [{"tag": "work", "count": 1}]
    assert [(day["won"], day["lost"]) for day in overview["history"] if day["won"] or day["lost"]] == [(0, 1)]


def test_messages_are_found_by_model_person_and_chat(ann, user, figures):
    chat = chats.create(user, "Other", "Ping", "Pong")

    assert rows(figures("messages", model_id="large"), "content") == [("Answer",)]
    assert len(figures("messages", user_id=ann.id)) == 6
    assert sorted(rows(figures("messages", chat_id=chat.id), "content")) == [("Ping",), ("Pong",)]


def test_analytics_are_for_admins(cast):
    chat = chats.create(cast.owner)
    paths = ["summary", "models", "users", "daily", "tokens", f"messages?chat_id={chat.id}"]
    paths += ["models/scripted/chats", "models/scripted/overview"]

    def allowed(path):
        return access.matrix(cast, lambda: chat, lambda client, _: client.get(f"{URL}/{path}")).allowed

    assert {path: allowed(path) for path in paths} == {path: {"admin"} for path in paths}


@pytest.mark.regression(31888, fixed_in="0.12.0")
def test_a_message_without_a_time_keeps_no_reply_off_the_chart(admin, user):
    document = chats.document("Old", "Q1", "A1", "Q2", "A2")
    document["messages"][1]["timestamp"] = None
    ok(user.client().post(f"{chats.URL}/new", json={"chat": document}))

    chart = admin.client().get(f"{URL}/daily")

    assert chart.status_code == 200
    assert sum(day["models"].get("scripted", 0) for day in chart.json()["data"]) == 2
