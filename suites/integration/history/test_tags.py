"""Tags on chats, and the list of tags that is suggested."""

import pytest

from harness.client import chats, folders
from harness.client.chats import URL, titles
from harness.instance.http import ok


def names(person, path=f"{URL}/all"):
    return sorted(tag["name"] for tag in ok(person.client().get(f"{path}/tags")))


def test_a_tag_is_added_once_and_finds_only_its_owners_chats(user, admin):
    chat = chats.create(user, "Tagged")
    chats.create(user, "Untagged")
    chats.tag(admin, chats.create(admin, "Not theirs"), "My Project", "Secret")

    for spelling in "My Project", "my project":
        user.client().post(f"{chat.url}/tags", json={"name": spelling})

    assert names(user, chat.url) == names(user) == ["My Project"]
    assert titles(user.client().post(f"{URL}/tags", json={"name": "My Project"})) == ["Tagged"]


def test_a_tag_is_suggested_until_its_last_chat_drops_it(user):
    first, second = (chats.tag(user, chats.create(user), "Work") for _ in range(2))

    user.client().request("DELETE", f"{first.url}/tags", json={"name": "Work"})
    assert (names(user, first.url), names(user)) == ([], ["Work"])

    user.client().request("DELETE", f"{second.url}/tags", json={"name": "Work"})
    assert names(user) == []


def test_deleting_a_chat_removes_only_the_tags_that_it_alone_had(user):
    chat = chats.tag(user, chats.create(user), "Common", "Rare")
    chats.tag(user, chats.create(user), "Common")

    user.client().delete(chat.url)

    assert names(user) == ["Common"]


@pytest.mark.parametrize("path", ["/tags", ""], ids=["untagged", "chat deleted"])
def test_two_people_with_the_same_tag_lose_it_separately(user, make_user, path):
    bob = make_user()
    chat, _ = (chats.tag(person, chats.create(person), "Work") for person in (user, bob))
    assert names(user) == names(bob) == ["Work"]

    user.client().request("DELETE", chat.url + path, json={"name": "Work"})

    assert (names(user), names(bob)) == ([], ["Work"])


@pytest.mark.regression(30452, fixed_in="0.12.0")
def test_deleting_all_chats_removes_their_tags(user):
    chats.tag(user, chats.create(user), "Work")
    assert names(user) == ["Work"]

    user.client().delete(f"{URL}/")

    assert names(user) == []


@pytest.mark.regression(32451, fixed_in="0.12.3")
def test_a_tag_keeps_its_name_when_it_is_searched_for_while_its_chats_are_archived(user):
    chat = chats.tag(user, chats.create(user), "My Project")
    ok(user.client().post(f"{chat.url}/archive"))

    ok(user.client().get(f"{URL}/search", params={"text": "tag:my_project"}))

    ok(user.client().post(f"{chat.url}/archive"))
    assert names(user, chat.url) == ["My Project"]


@pytest.mark.regression(32453, fixed_in="0.12.3")
def test_an_imported_chat_shows_its_tags(user):
    chat = chats.restore(user, chats.document("Imported"), meta={"tags": ["travel"]})

    assert names(user, chat.url) == names(user) == ["travel"]


def test_the_name_that_searches_for_untagged_chats_is_no_tag(user):
    chat = chats.create(user)

    refused = user.client().post(f"{chat.url}/tags", json={"name": "None"})

    assert refused.status_code == 400
    assert names(user) == []


@pytest.mark.regression(30171, fixed_in="0.11.4")
def test_an_admin_who_deletes_a_chat_tidies_its_owners_tags_and_not_their_own(admin, user):
    chat = chats.tag(user, chats.create(user), "Work")
    chats.tag(admin, chats.create(admin), "Work")

    admin.client().delete(chat.url)

    assert (names(user), names(admin)) == ([], ["Work"])


@pytest.mark.regression(32200, fixed_in="0.12.0")
def test_a_tag_keeps_its_name_through_the_archive(user):
    chat = chats.tag(user, chats.create(user), "My Project")

    for _ in "in", "out":
        ok(user.client().post(f"{chat.url}/archive"))

    assert names(user, chat.url) == ["My Project"]


@pytest.mark.regression(32200, fixed_in="0.12.0")
def test_deleting_an_archived_chat_leaves_its_tag_to_the_other_chat(user):
    archived, other = (chats.tag(user, chats.create(user), "Work") for _ in range(2))
    ok(user.client().post(f"{archived.url}/archive"))

    user.client().delete(archived.url)

    assert names(user, other.url) == ["Work"]


@pytest.mark.since("0.10.0")
@pytest.mark.regression(28767, fixed_in="0.11.1")
def test_whoever_may_open_a_chat_sees_its_tags(admin, user, make_user):
    folder = folders.share(admin, folders.create(admin), readers=[user])
    chat = chats.tag(admin, chats.create(admin, folder=folder), "Work")

    answers = [person.client().get(f"{chat.url}/tags") for person in (user, make_user("admin"), make_user())]

    assert ["Work" in answer.text for answer in answers] == [True, True, False]
