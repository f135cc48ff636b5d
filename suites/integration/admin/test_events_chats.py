"""What a subscriber hears of chats, their messages, their folders and their ratings."""

import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import chats, feedback, folders
from harness.instance.http import ok

pytestmark = [pytest.mark.since("0.10.0"), pytest.mark.journey]

LONG = "word " * 100
SITE = "https://chat.example"


def test_a_chat_is_followed_from_its_making_to_its_deletion(heard, user, admin):
    client, folder = user.client(), folders.create(user)

    chat = chats.create(user, "Trip", folder=folder)
    heard.that(user, "chat.created", chat.id, {"title": "Trip", "folder_id": folder.id})

    ok(client.post(chat.url, json={"chat": {"title": "Holiday"}}))
    heard.that(user, "chat.updated", chat.id, {"title": "Holiday"})

    other = folders.create(user, "Plans")
    ok(client.post(f"{chat.url}/folder", json={"folder_id": other.id}))
    heard.that(user, "chat.folder_updated", chat.id, {"folder_id": other.id})

    for method, event in ("POST", "chat.tag_added"), ("DELETE", "chat.tag_removed"):
        ok(client.request(method, f"{chat.url}/tags", json={"name": "Travel"}))
        heard.that(user, event, chat.id, {"tag": "Travel"})

    for switch, state in ("pin", "pinned"), ("pin", "unpinned"), ("archive", "archived"), ("archive", "unarchived"):
        ok(client.post(f"{chat.url}/{switch}"))
        heard.that(user, f"chat.{state}", chat.id)

    clone = ok(client.post(f"{chat.url}/clone", json={}))
    heard.that(user, "chat.cloned", clone["id"], {"original_chat_id": chat.id})

    ok(admin.client().delete(chat.url))
    heard.that(admin, "chat.deleted", chat.id, {"owner_id": user.id})
    assert heard.others("chat.") == []


def test_a_link_is_followed_until_it_is_withdrawn(heard, user):
    chat = chats.create(user)

    link = chats.share(user, chat)
    assert "updated" not in heard.that(user, "chat.shared", chat.id, {"share_id": link.id})["data"]

    chats.share(user, chat)
    heard.that(user, "chat.shared", chat.id, {"share_id": link.id, "updated": True})

    ok(user.client().delete(f"{chat.url}/share"))
    heard.that(user, "chat.unshared", chat.id, {"share_id": link.id})
    assert heard.others("chat.shared", "chat.unshared") == []


def test_what_is_done_to_all_of_a_persons_chats_is_one_event(heard, user):
    client = user.client()

    chat = chats.restore(user, chats.document("Old", "Hello"))
    heard.that(user, "chat.imported", None, {"count": 1, "chat_ids": [chat.id]}, kind="chat.import")

    chats.share(user, chat)
    heard.take("chat.shared", chat.id)
    ok(client.delete(f"{chats.URL}/share/all"))
    heard.that(user, "chat.unshared", user.id, {"count": 1, "chat_ids": [chat.id]}, kind="user")

    for action in "archive", "unarchive":
        ok(client.post(f"{chats.URL}/{action}/all"))
        heard.that(user, f"chat.{action}d", user.id, kind="user")

    ok(client.delete(f"{chats.URL}/"))
    heard.that(user, "chat.deleted_all", user.id, kind="user")
    assert heard.others("chat.") == []


def test_changes_to_a_message_name_its_chat(heard, user):
    client, chat = user.client(), chats.create(user)
    answer = chat.message_ids[-1]
    url = f"{chat.url}/messages/{answer}"

    ok(client.post(url, json={"content": LONG}))
    heard.that(user, "message.updated", answer, {"chat_id": chat.id, "content_preview": LONG[:300]})

    ok(client.post(f"{url}/event", json={"type": "status", "data": {"description": "Thinking"}}))
    heard.that(user, "message.event_received", answer, {"chat_id": chat.id, "event_type": "status"})

    ok(client.delete(url))
    heard.that(user, "message.deleted", answer, {"chat_id": chat.id})
    assert heard.others("message.") == []


@pytest.mark.since("0.11.0")
def test_a_fork_and_a_compaction_say_where_they_cut(heard, user, upstream, configure):
    configure("chats", ENABLE_CONTEXT_COMPACTION=True)
    chat = chats.create(user, "Long", "Q1", "A1", "Q2", "A2")
    upstream.queue(reply.text("The gist"))

    fork = ok(user.client().post(f"{chat.url}/fork", json={"message_id": chat.message_ids[1]}))
    ok(user.client().post(f"{chat.url}/compact"))

    origin = {"original_chat_id": chat.id, "forked_from_message_id": chat.message_ids[1]}
    heard.that(user, "chat.cloned", fork["id"], origin)
    heard.that(user, "chat.compacted", chat.id, {"dropped_messages": 3})


@pytest.mark.since("0.12.4")
def test_new_parameters_are_an_update_of_the_chat(heard, user):
    chat = chats.create(user, "Trip")

    ok(user.client().patch(f"{chat.url}/params", json={"temperature": 0.5}))

    heard.that(user, "chat.updated", chat.id, {"title": "Trip"})


def test_talking_makes_one_chat_and_two_messages_for_each_turn(heard, user, upstream):
    upstream.queue(reply.text("Hi"), reply.text("Fine"))

    first = ask(user.client(), LONG)
    second = ask(user.client(), "How are you?", after=first)

    in_chat = {"chat_id": first.chat_id}
    heard.that(user, "chat.created", first.chat_id, {"title": "New Chat"})
    for answer, more in (first, {"content_preview": LONG[:300]}), (second, {}):
        heard.that(user, "message.created", answer.message["parentId"], in_chat | {"role": "user"} | more)
        heard.that(user, "message.created", answer.id, in_chat | {"role": "assistant", "model": MODEL})
    assert heard.others("chat.created", "message.") == []


@pytest.mark.known_bug("Since 0.12.0, only the event of a chat's first question has a preview of its text")
def test_a_later_question_is_previewed_as_the_first_is(heard, user, upstream):
    upstream.queue(reply.text("Hi"), reply.text("Fine"))

    second = ask(user.client(), "How are you?", after=ask(user.client(), "Hello"))

    heard.that(user, "message.created", second.message["parentId"], {"content_preview": "How are you?"})


def where(user, answer):
    ids = {"user_id": user.id, "chat_id": answer.chat_id, "message_id": answer.id, "model_id": MODEL}
    return ids | {"url": f"{SITE}/c/{answer.chat_id}"}


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize("stream", [True, False], ids=["streamed", "whole"])
def test_a_finished_reply_is_reported_with_a_link_to_its_chat(heard, user, upstream, configure, stream):
    configure("admin", WEBUI_URL=SITE)
    upstream.queue(reply.text("Hi"))

    answer = ask(user.client(), "Hello", stream=stream)

    told = where(user, answer) | {"title": "New Chat", "message": "Hi"}
    heard.that(user, "chat.finished", answer.chat_id, told, message="New Chat")
    assert heard.others("chat.finished", "chat.failed") == []


@pytest.mark.since("0.11.0")
@pytest.mark.regression(32003, fixed_in="0.12.0")
def test_a_failed_reply_is_reported_with_the_providers_reason(heard, user, upstream, configure):
    configure("admin", WEBUI_URL=SITE)
    upstream.queue(reply.error(402, "Out of credit"))

    answer = ask(user.client(), "Hello")

    assert heard.others("chat.finished", "chat.failed") == ["chat.failed"]
    told = where(user, answer) | {"message": "Out of credit"}
    heard.that(user, "chat.failed", answer.chat_id, told, message="Chat failed")


def test_a_folder_is_followed_from_its_making_to_its_deletion(heard, admin, user):
    client = admin.client()

    top = folders.create(admin, "Work")
    heard.that(admin, "folder.created", top.id, {"name": "Work", "parent_id": None, "owner_id": admin.id})

    folders.share(admin, top, writers=[user])
    heard.that(admin, "folder.access_updated", top.id, {"grant_count": 2})

    inner = folders.create(user, "Drafts", parent=top)
    heard.that(user, "folder.created", inner.id, {"name": "Drafts", "parent_id": top.id, "owner_id": admin.id})

    ok(client.post(f"{inner.url}/update", json={"name": "Letters"}))
    heard.that(admin, "folder.updated", inner.id, {"name": "Letters"})

    for parent in None, top.id:
        ok(client.post(f"{inner.url}/update/parent", json={"parent_id": parent}))
        heard.that(admin, "folder.parent_updated", inner.id, {"parent_id": parent})

    ok(client.delete(top.url, params={"delete_contents": False}))
    heard.that(admin, "folder.deleted", top.id, {"folder_ids": [top.id, inner.id], "delete_contents": False})
    assert heard.others("folder.") == []


@pytest.mark.regression(26840, fixed_in="0.11.0")
def test_the_events_of_a_rating_carry_it(heard, user):
    given = feedback.give(user, 1)
    heard.that(user, "feedback.created", given.id, {"rating": 1})

    ok(user.client().post(given.url, json=feedback.form(-1)))
    heard.that(user, "feedback.updated", given.id, {"rating": -1})


def test_ratings_are_deleted_singly_by_person_or_all_at_once(heard, user, admin):
    given, *_ = [feedback.give(person) for person in (user, user, admin)]

    ok(user.client().delete(given.url))
    ok(user.client().delete(f"{feedback.URL}/feedbacks"))
    ok(admin.client().delete(f"{feedback.URL}/feedbacks/all"))

    heard.that(user, "feedback.deleted", given.id)
    heard.that(user, "feedback.deleted_all", user.id, kind="user")
    heard.that(admin, "feedback.deleted_all", "all")
    assert heard.others("feedback.deleted") == []
