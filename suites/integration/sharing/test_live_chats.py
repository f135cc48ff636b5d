"""Shared chats that are open in several people's tabs: replies, typing, presence, and the end of access."""

import pytest

from harness import access, reply
from harness.chat import Answer, ask, begin_story, conversation, request_body
from harness.client import chats, folders, groups
from harness.client.sockets import Socket
from harness.errors import SetupError
from harness.instance.http import ok
from harness.wait import wait_for

pytestmark = pytest.mark.since("0.12.0")


def tell(tab, chat, kind, **data):
    return tab.call("events:chat", {"chat_id": chat.id, "data": {"type": kind, "data": data}})


def open_tab(person, chat):
    tab = Socket(person.client())
    if not tell(tab, chat, "join"):
        raise SetupError(f"{person.name} could not join {chat.title}")
    return tab


def last_reply(chat):
    return Answer(chat.id, {"id": chat.message_ids[-1]}, [])


def show_status(owner, chat, text):
    event = {"type": "status", "data": {"description": text}}
    ok(owner.client().post(f"{chat.url}/messages/{chat.message_ids[-1]}/event", json=event))


def wait_to_hear(tab, text):
    return tab.wait_for("events", lambda each: text in str(each))


def heard(person, tab, text):
    """Whether the tab has been sent this text, once a later event of its own has arrived."""
    show_status(person, chats.create(person), "A later event")
    wait_to_hear(tab, "A later event")
    return text in str(tab.received)


def shared_chat(owner, readers, through, replies=True):
    folder = folders.create(owner)
    chat = chats.create(owner, "Plan", "Q1", "A1", folder=folder)
    if through == "link":
        chats.share(owner, chat, readers=readers, replies=replies)
    else:
        folders.share(owner, folder, readers=readers, replies=replies)
    return chat, folder


@pytest.mark.parametrize("through", ["link", "folder"])
def test_a_readers_reply_streams_to_the_owner_and_is_stored_under_their_name(admin, user, upstream, through):
    chat, _ = shared_chat(admin, [user], through)
    tab = open_tab(admin, chat)
    upstream.queue(reply.text("Second answer"))

    answer = ask(user.client(), "Q2", after=last_reply(chat), socket=Socket(user.client()))

    assert wait_to_hear(tab, "Second answer")["user_id"] == user.id
    assert [text for _, text in conversation(upstream.chat_requests()[0])] == ["Q1", "A1", "Q2"]
    stored = admin.client().get(chat.url)
    assert chats.shown(stored) == ["Q1", "A1", "Q2", "Second answer"]
    assert stored.json()["chat"]["history"]["messages"][answer.message["parentId"]]["user"]["name"] == user.name


@pytest.mark.parametrize("through", ["link", "folder"])
def test_a_reader_cannot_reply_unless_replies_are_allowed(admin, user, upstream, through):
    chat, _ = shared_chat(admin, [user], through, replies=False)
    body = request_body(Socket(user.client()), "Q2", after=last_reply(chat))

    refused = user.client().post("/api/chat/completions", json=body)

    assert refused.is_client_error
    assert chats.shown(admin.client().get(chat.url)) == ["Q1", "A1"]
    assert upstream.chat_requests() == []


def test_a_reader_neither_sees_nor_stops_the_task_of_the_owners_reply(admin, user, upstream):
    chat, _ = shared_chat(admin, [user], "link")
    turn, hold = begin_story(upstream, admin.client(), after=last_reply(chat))
    url = f"/api/tasks/chat/{chat.id}"

    seen = [ok(person.client().get(url))["task_ids"] for person in (admin, user)]
    user.client().post(f"{url}/stop")

    hold.release()
    assert seen == [turn.task_ids, []]
    assert turn.wait().content == "Once upon a time"


def test_the_owners_save_does_not_rewrite_what_a_reader_wrote(admin, user, upstream):
    chat, _ = shared_chat(admin, [user], "link")
    upstream.queue(reply.text("A2"))
    answer = ask(user.client(), "Q2", after=last_reply(chat))
    history = ok(admin.client().get(chat.url))["chat"]["history"]
    for question in chat.message_ids[0], answer.message["parentId"]:
        history["messages"][question]["content"] = "Rewritten"

    admin.client().post(chat.url, json={"chat": {"history": history}})

    assert chats.shown(user.client().get(chat.url)) == ["Rewritten", "A1", "Q2", "A2"]


def test_a_reader_cannot_pass_a_reply_off_as_their_question(admin, user, upstream):
    chat, _ = shared_chat(admin, [user], "link")
    question = {"id": chat.message_ids[-1], "role": "user", "content": "Rewritten"}
    body = request_body(Socket(user.client()), "Rewritten", after=last_reply(chat), user_message=question)

    refused = user.client().post("/api/chat/completions", json=body)

    assert (refused.status_code, upstream.chat_requests()) == (403, [])
    assert chats.shown(admin.client().get(chat.url)) == ["Q1", "A1"]


def test_only_the_owners_question_is_stored_with_fields_of_its_own(admin, user, upstream):
    chat, _ = shared_chat(admin, [user], "link")
    question = {"parentId": chat.message_ids[-1], "role": "user", "content": "Q2", "embeds": ["<b>Hi</b>"]}
    upstream.queue(reply.text("A2"), reply.text("A2"))

    for person in admin, user:
        ask(person.client(), "Q2", after=last_reply(chat), user_message=question | {"id": person.id})

    stored = ok(admin.client().get(chat.url))["chat"]["history"]["messages"]
    assert [stored[person.id].get("embeds") for person in (admin, user)] == [["<b>Hi</b>"], None]


def test_the_prompt_of_the_owners_private_folder_is_not_used_for_a_readers_reply(admin, user, upstream):
    chat = chats.create(user, folder=folders.create(user, data={"system_prompt": "Private prompt"}))
    chats.share(user, chat, readers=[admin], replies=True)
    upstream.queue(reply.text("Yes"), reply.text("Yes"))

    for person in user, admin:
        ask(person.client(), "Go on", after=last_reply(chat))

    assert ["Private prompt" in str(request["messages"]) for request in upstream.chat_requests()] == [True, False]


@pytest.mark.since("0.12.3")
@pytest.mark.parametrize("action", ["fork", "clone/shared"])
def test_a_readers_copy_takes_over_the_owners_questions_and_not_those_of_others(
    admin, user, make_user, upstream, action
):
    bob, chat = make_user(), chats.create(admin, "Plan", "Q1", "A1")
    link = chats.share(admin, chat, readers=[user, bob], replies=True)
    upstream.queue(reply.text("A2"))
    ask(bob.client(), "Q2", after=last_reply(chat))

    copy = user.client().post(f"{chats.URL}/{link.id}/{action}")

    questions = chats.branch(ok(copy))[::2]
    assert [(each["content"], each["user"]["name"]) for each in questions] == [("Q1", user.name), ("Q2", bob.name)]


@pytest.mark.parametrize("via", ["user", "group"])
@pytest.mark.parametrize("through", ["link", "folder"])
def test_only_those_who_can_open_a_chat_can_follow_it(cast, via, through):
    cast.permit("sharing.folders")
    sharing = cast.sharing(via)
    chat, _ = shared_chat(cast.owner, [*sharing["readers"], *sharing["writers"]], through)

    opened = access.matrix(cast, lambda: chat, lambda client, _: client.get(chat.url))
    joined = {person.name for person in [*cast.users, cast.admin] if tell(Socket(person.client()), chat, "join")}

    assert opened.allowed == joined == {"owner", "reader", "writer", "admin"}


def test_typing_is_shown_to_the_others_but_not_from_outside_the_chat(admin, user, make_user):
    chat, _ = shared_chat(admin, [user], "link")
    watching = open_tab(admin, chat)

    tell(Socket(make_user().client()), chat, "typing", typing=True)
    tell(open_tab(user, chat), chat, "typing", typing=True)

    first = watching.wait_for("events", lambda each: each["data"]["type"] == "typing")
    assert first["user"] == {"id": user.id, "name": user.name}


@pytest.mark.since("0.12.3")
def test_people_are_shown_as_present_until_they_leave(admin, user):
    chat, _ = shared_chat(admin, [user], "link")
    watching = open_tab(admin, chat)

    def wait_for_presence(*people, since=0):
        def fits(event):
            return {each["id"] for each in event["data"]["data"].get("users", [])} == {each.id for each in people}

        return watching.wait_for("events", fits, since=since)["data"]["type"]

    visiting = open_tab(user, chat)
    assert wait_for_presence(admin, user) == "chat:presence"

    since = len(watching.received)
    tell(visiting, chat, "leave")
    assert wait_for_presence(admin, since=since) == "chat:presence"


AFTER_ARCHIVING = pytest.mark.regression(32887, fixed_in="0.12.4")


@pytest.mark.parametrize("via", ["user", "group"])
@pytest.mark.parametrize(
    ("through", "method", "path", "body"),
    [
        pytest.param(
            "link", "POST", "/api/v1/chats/shared/{chat.id}/access/update", {"access_grants": []}, id="link closed"
        ),
        pytest.param("link", "DELETE", "{chat.url}/share", None, id="link deleted"),
        pytest.param("link", "DELETE", "/api/v1/chats/share/all", None, id="all links deleted", marks=AFTER_ARCHIVING),
        pytest.param("folder", "POST", "{folder.url}/access/update", {"access_grants": []}, id="folder closed"),
        pytest.param("folder", "DELETE", "{folder.url}?delete_contents=false", None, id="folder deleted"),
        pytest.param("folder", "POST", "{chat.url}/folder", {"folder_id": None}, id="moved out"),
        pytest.param("folder", "POST", "{chat.url}/archive", None, id="archived", marks=AFTER_ARCHIVING),
        pytest.param("folder", "POST", "/api/v1/chats/archive/all", None, id="all archived", marks=AFTER_ARCHIVING),
    ],
)
def test_live_updates_end_with_access(admin, user, via, through, method, path, body):
    chat, folder = shared_chat(admin, [user if via == "user" else groups.create(admin, members=[user])], through)
    tab = open_tab(user, chat)
    show_status(admin, chat, "While shared")
    wait_to_hear(tab, "While shared")

    ok(admin.client().request(method, path.format(chat=chat, folder=folder), json=body))

    show_status(admin, chat, "No longer shared")
    assert not heard(user, tab, "No longer shared")
    assert user.client().get(chat.url).status_code == 401


def test_leaving_a_group_closes_the_tabs_that_followed_its_chats(admin, user):
    group = groups.create(admin, members=[user])
    chat, _ = shared_chat(admin, [group], "folder")
    tab = open_tab(user, chat)

    ok(admin.client().post(f"{group.url}/users/remove", json={"user_ids": [user.id]}))

    wait_for(lambda: not tab.connected, what="the server to close the socket")
    assert tell(Socket(user.client()), chat, "join") is False
