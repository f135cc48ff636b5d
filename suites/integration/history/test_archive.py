"""Archived chats."""

import pytest

from harness.client import chats, folders
from harness.client.chats import URL, shown, titles
from harness.instance.http import ok


def test_a_chat_moves_to_the_archive_and_back(admin, user):
    chat, client = chats.create(user, "Old"), user.client()
    ok(admin.client().post(f"{chats.create(admin, 'Not theirs').url}/archive"))

    client.post(f"{chat.url}/archive")
    assert titles(client.get(f"{URL}/")) == []
    assert titles(client.get(f"{URL}/archived")) == titles(client.get(f"{URL}/all/archived")) == ["Old"]

    client.post(f"{chat.url}/archive")
    assert titles(client.get(f"{URL}/")) == ["Old"]
    assert titles(client.get(f"{URL}/archived")) == []


def test_archiving_and_unarchiving_everything_spares_other_people(admin, user):
    chats.create(admin, "Mine")
    chats.create(user, "Current")
    ok(user.client().post(f"{chats.create(user, 'Old').url}/archive"))

    admin.client().post(f"{URL}/archive/all")
    assert titles(admin.client().get(f"{URL}/archived")) == ["Mine"]

    admin.client().post(f"{URL}/unarchive/all")
    assert titles(admin.client().get(f"{URL}/")) == ["Mine"]
    assert titles(user.client().get(f"{URL}/")) == ["Current"]
    assert titles(user.client().get(f"{URL}/archived")) == ["Old"]


def test_the_archive_is_filtered_and_sorted(user):
    for title in "Plan B", "Plan A", "Recipe":
        chats.create(user, title)
    ok(user.client().post(f"{URL}/archive/all"))

    listed = user.client().get(f"{URL}/archived", params={"query": "plan", "order_by": "title", "direction": "asc"})

    assert titles(listed) == ["Plan A", "Plan B"]


@pytest.mark.since("0.10.0")
def test_only_ones_own_archived_chats_are_counted(admin, user):
    for person in admin, user:
        ok(person.client().post(f"{chats.create(person).url}/archive"))
    chats.create(user)

    assert user.client().get(f"{URL}/archived/count").json() == 1


@pytest.mark.parametrize(
    "action",
    [
        pytest.param("archive/all", id="all chats", marks=pytest.mark.regression(32646, fixed_in="0.12.4")),
        pytest.param("{id}/archive", id="one chat"),
    ],
)
def test_an_archived_chat_survives_the_deletion_of_its_folder(user, action):
    folder = folders.create(user)
    chat = chats.create(user, "Precious", "Question", "Answer", folder=folder)
    ok(user.client().post(f"{URL}/{action.format(id=chat.id)}"))
    assert titles(user.client().get(f"{URL}/archived")) == ["Precious"]

    deleted = user.client().delete(folder.url)

    assert deleted.status_code == 200
    assert titles(user.client().get(f"{URL}/archived")) == ["Precious"]
    assert shown(user.client().get(chat.url)) == ["Question", "Answer"]


@pytest.mark.regression(30177, fixed_in="0.11.4")
def test_a_search_says_which_of_its_results_are_archived(user):
    chats.create(user, "Plan B")
    ok(user.client().post(f"{chats.create(user, 'Plan A').url}/archive"))

    found = [ok(user.client().get(f"{URL}/search", params={"text": text})) for text in ("plan", "plan archived:true")]

    assert [(chat["title"], chat.get("archived")) for [chat] in found] == [("Plan B", False), ("Plan A", True)]
