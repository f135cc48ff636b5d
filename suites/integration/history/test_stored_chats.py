"""Storing, listing, pinning and deleting chats."""

import pytest

from harness import reply
from harness.client import automations, chats, folders
from harness.client.chats import URL, shown, titles
from harness.instance.http import ok


@pytest.mark.smoke
def test_a_stored_chat_is_listed_and_read_back(user):
    document = chats.document("Trip 🚆", "Wohin?", "Nach Köln")

    made = user.client().post(f"{URL}/new", json={"chat": document})

    assert made.status_code == 200
    assert shown(user.client().get(f"{URL}/{made.json()['id']}")) == ["Wohin?", "Nach Köln"]
    assert titles(user.client().get(f"{URL}/")) == ["Trip 🚆"]


@pytest.mark.known_bug("One null character in a message breaks all of its owner's searches", database="postgres")
def test_null_characters_are_dropped_and_the_chat_stays_searchable(user):
    chat = chats.create(user, "Bin\0ary", "Dump\0 of the disk", "Seen")

    found = user.client().get(f"{URL}/search", params={"text": "disk"})

    assert found.status_code == 200
    assert titles(found) == ["Binary"]
    assert shown(user.client().get(chat.url)) == ["Dump of the disk", "Seen"]


def test_renaming_a_chat_keeps_its_messages(user):
    chat = chats.create(user, "Old", "Question", "Answer")

    renamed = user.client().post(chat.url, json={"chat": {"title": "New"}})

    assert renamed.status_code == 200
    assert titles(user.client().get(f"{URL}/")) == ["New"]
    assert shown(user.client().get(chat.url)) == ["Question", "Answer"]


@pytest.mark.parametrize(
    ("order", "expected"),
    [
        pytest.param({}, ["B", "C", "A"], id="newest first"),
        pytest.param({"sort_dir": "asc"}, ["A", "C", "B"], id="oldest first", marks=pytest.mark.since("0.11.0")),
        pytest.param(
            {"sort_by": "title", "sort_dir": "asc"}, ["A", "B", "C"], id="by title", marks=pytest.mark.since("0.11.0")
        ),
    ],
)
def test_the_list_is_sorted(user, order, expected):
    for title, time in ("C", 2000), ("A", 1000), ("B", 3000):
        chats.restore(user, chats.document(title), updated_at=time)

    assert titles(user.client().get(f"{URL}/list", params=order)) == expected


def test_pages_hold_each_chat_once_though_all_are_equally_old(user):
    names = [f"Chat {number:02}" for number in range(61)]
    forms = [{"chat": chats.document(name), "updated_at": 1000} for name in names]
    ok(user.client().post(f"{URL}/import", json={"chats": forms}))

    first, second = (titles(user.client().get(f"{URL}/", params={"page": page})) for page in (1, 2))

    assert len(first) == 60
    assert sorted(first + second) == names


def test_the_list_leaves_out_pinned_and_filed_chats_unless_asked(user):
    chats.create(user, "Loose")
    chats.create(user, "Filed", folder=folders.create(user))
    chats.restore(user, chats.document("Pinned"), pinned=True)

    def listed(**options):
        return sorted(titles(user.client().get(f"{URL}/", params=options)))

    assert listed() == ["Loose"]
    assert listed(include_folders=True) == ["Filed", "Loose"]
    assert listed(include_pinned=True) == ["Loose", "Pinned"]


def test_a_chat_is_pinned_and_unpinned(admin, user):
    chat, client = chats.create(user, "Keep"), user.client()
    chats.restore(admin, chats.document("Not theirs"), pinned=True)

    client.post(f"{chat.url}/pin")
    assert client.get(f"{chat.url}/pinned").json() is True
    assert titles(client.get(f"{URL}/pinned")) == ["Keep"]

    client.post(f"{chat.url}/pin")
    assert client.get(f"{chat.url}/pinned").json() is False
    assert titles(client.get(f"{URL}/pinned")) == []


@pytest.mark.since("0.12.4")
def test_changing_one_parameter_keeps_the_others(user):
    chat = chats.restore(user, chats.document("Tuned") | {"params": {"seed": 7, "temperature": 1}})

    patched = user.client().patch(f"{chat.url}/params", json={"temperature": 0.2})

    assert patched.status_code == 200
    assert ok(user.client().get(chat.url))["chat"]["params"] == {"seed": 7, "temperature": 0.2}


def test_deleting_a_chat_leaves_the_others(user):
    chat = chats.create(user, "Gone")
    chats.create(user, "Kept")

    deleted = user.client().delete(chat.url)

    assert deleted.json() is True
    assert user.client().get(chat.url).status_code == 401
    assert titles(user.client().get(f"{URL}/")) == ["Kept"]


def test_deleting_all_chats_spares_other_people(admin, user):
    chats.create(admin, "Mine")
    chats.create(user, "Theirs")

    deleted = admin.client().delete(f"{URL}/")

    assert deleted.json() is True
    assert titles(admin.client().get(f"{URL}/")) == []
    assert titles(user.client().get(f"{URL}/")) == ["Theirs"]


def test_deleting_all_chats_leaves_other_people_their_links_runs_and_statistics(admin, user, upstream):
    chats.create(user)
    link, automation = chats.share(admin, chats.create(admin, "Kept", "Ping", "Pong")), automations.create(admin)
    upstream.queue(reply.text("All quiet"))
    ok(admin.client().post(f"{automation.url}/run"))
    [run] = automation.wait_for_runs(admin)
    assert run["chat_id"]

    deleted = user.client().delete(f"{URL}/")

    assert deleted.json() is True
    assert ok(admin.client().get(link.chat.url))["share_id"] == link.id
    assert [each["chat_id"] for each in automation.wait_for_runs(admin)] == [run["chat_id"]]
    counted = ok(admin.client().get("/api/v1/analytics/messages", params={"chat_id": link.chat.id}))
    assert sorted(message["content"] for message in counted) == ["Ping", "Pong"]


def test_an_admin_lists_and_filters_the_chats_of_a_user(admin, user):
    chats.create(admin, "Plan of the admin")
    for title in "Plan B", "Plan A", "Recipe":
        chats.create(user, title)

    query = {"query": "plan", "order_by": "title", "direction": "asc"}
    listed = admin.client().get(f"{URL}/list/user/{user.id}", params=query)

    assert titles(listed) == ["Plan A", "Plan B"]


def test_usage_statistics_count_a_chats_messages(user):
    chats.create(user, "Counted", "ab", "cdef", "ghij", "klmnopqr")

    [usage] = ok(user.client().get(f"{URL}/stats/usage"))["items"]

    assert (usage["message_count"], usage["models"]) == (4, {"scripted": 2})
    assert usage["average_user_message_content_length"] == 3
    assert usage["average_assistant_message_content_length"] == 6


@pytest.mark.parametrize("path", ["", "?stream=true", "/{id}"], ids=["page", "stream", "one chat"])
def test_statistics_for_the_community_hold_lengths_but_no_text(user, path):
    chat = chats.create(user, "Private title", "Private question", "Private answer")

    exported = user.client().get(f"{URL}/stats/export{path.format(id=chat.id)}")

    [stats] = exported.json().get("items", [exported.json()])
    assert [message["content_length"] for message in stats["chat"]["history"]["messages"].values()] == [16, 14]
    assert "Private" not in exported.text


@pytest.mark.parametrize("path", ["", "/{id}"], ids=["page", "one chat"])
def test_only_admins_export_statistics_while_community_sharing_is_off(admin, user, configure, path):
    urls = {person: f"{URL}/stats/export{path.format(id=chats.create(person).id)}" for person in (admin, user)}
    configure("admin", ENABLE_COMMUNITY_SHARING=False)

    exported = [person.client().get(url) for person, url in urls.items()]

    assert [(each.status_code, "content_length" in each.text) for each in exported] == [(200, True), (401, False)]


@pytest.mark.regression(29299, fixed_in="0.11.3", broken_in="0.11.1")  # 0.11.2 does not start.
def test_a_reply_that_its_question_does_not_list_is_listed_again_on_opening(user):
    document = chats.document("Damaged", "Question", "Answer")
    question, answer = document["messages"]
    question["childrenIds"] = []
    chat = chats.restore(user, document)

    opened = user.client().get(chat.url)

    assert opened.json()["chat"]["history"]["messages"][question["id"]]["childrenIds"] == [answer["id"]]


@pytest.mark.regression(27618, fixed_in="0.12.0")
def test_a_chat_that_was_saved_at_an_earlier_message_opens_at_its_latest_reply(user):
    document = chats.document("Stale", "Q1", "A1", "Q2", "A2")
    document["history"]["currentId"] = document["messages"][1]["id"]
    chat = chats.restore(user, document)

    assert shown(user.client().get(chat.url)) == ["Q1", "A1", "Q2", "A2"]
