"""Share links: what they show, to whom, and until when."""

import pytest

from harness import access, reply
from harness.chat import ask
from harness.client import chats, files, folders, grants, groups
from harness.client.chats import URL, shown, titles
from harness.instance.http import ok

ANYONE = {"principal_type": "anyone", "principal_id": "*", "permission": "read"}
by_user_and_group = pytest.mark.parametrize("via", ["user", "group"])


def shared_with(cast, via):
    sharing = cast.sharing(via)
    # A link has readers only.
    return [*sharing["readers"], *sharing["writers"]]


@pytest.mark.smoke
def test_a_link_shows_a_snapshot_until_it_is_updated(user, make_user):
    bob, chat = make_user(), chats.create(user, "Plan", "Question", "Answer")
    link = chats.share(user, chat, readers=[bob])
    ok(user.client().post(f"{chat.url}/messages/{chat.message_ids[1]}", json={"content": "Edited"}))
    assert shown(bob.client().get(link.url)) == ["Question", "Answer"]

    updated = user.client().post(f"{chat.url}/share")

    assert updated.json()["share_id"] == link.id
    assert shown(bob.client().get(link.url)) == ["Question", "Edited"]


def test_a_links_reader_cannot_open_the_chat_behind_the_snapshot(user, make_user):
    bob, chat = make_user(), chats.create(user)

    link = chats.share(user, chat, readers=[bob])

    assert [bob.client().get(url).status_code for url in (link.url, chat.url)] == [200, 401]


def test_a_new_link_is_private(cast):
    link = chats.share(cast.owner, chats.create(cast.owner, "Secret"))

    outcome = access.matrix(cast, lambda: link, lambda client, link: client.get(link.url))

    assert outcome.allowed == outcome.saw("Secret") == {"owner", "admin"}


@by_user_and_group
@pytest.mark.parametrize(
    ("method", "path"),
    [
        pytest.param("GET", "share/{}", id="open"),
        pytest.param("POST", "{}/clone/shared", id="clone"),
        pytest.param("POST", "{}/fork", id="fork", marks=pytest.mark.since("0.12.0")),
    ],
)
def test_only_those_it_is_shared_with_can_use_a_link(cast, via, method, path):
    link = chats.share(cast.owner, chats.create(cast.owner, "Secret"), readers=shared_with(cast, via))

    outcome = access.matrix(
        cast, lambda: link, lambda client, _: client.request(method, f"{URL}/{path.format(link.id)}")
    )

    assert outcome.allowed == outcome.saw("Secret") == {"owner", "reader", "writer", "admin"}
    assert outcome.changed == set()


@by_user_and_group
def test_only_the_owner_and_admins_see_and_change_who_a_link_is_for(cast, via):
    readers = shared_with(cast, via)

    def outcome_of(request):
        return access.matrix(
            cast,
            lambda: chats.share(cast.owner, chats.create(cast.owner), readers=readers),
            request,
            read=lambda owner, link: owner.get(link.access_url),
        )

    read = outcome_of(lambda client, link: client.get(link.access_url))
    changed = outcome_of(lambda client, link: client.post(f"{link.access_url}/update", json={"access_grants": []}))
    removed = outcome_of(lambda client, link: client.delete(f"{link.chat.url}/share"))

    assert read.saw(readers[0].id) == changed.allowed == changed.changed == {"owner", "admin"}
    assert removed.allowed == removed.changed == {"owner"}


@pytest.mark.parametrize(
    ("grant", "permission", "outsiders"),
    [
        pytest.param(grants.grants([grants.EVERYONE])[0], "sharing.public_chats", set(), id="public"),
        pytest.param(
            ANYONE, "sharing.open_chats", {"anonymous", "pending"}, id="open", marks=pytest.mark.since("0.11.0")
        ),
    ],
)
def test_a_wide_audience_needs_its_permission(cast, grant, permission, outsiders):
    link = chats.share(cast.owner, chats.create(cast.owner))

    def audience():
        cast.owner.client().post(f"{link.access_url}/update", json={"access_grants": [grant]})
        return access.matrix(cast, lambda: link, lambda client, _: client.get(link.url)).allowed

    assert audience() == {"owner", "admin"}
    groups.permit(cast.owner, permission)
    assert audience() == {"owner", "admin", "stranger", "reader", "writer"} | outsiders


@pytest.mark.parametrize(
    "path",
    [
        pytest.param("{chat.url}/share", id="link deleted"),
        pytest.param(f"{URL}/share/all", id="all links deleted", marks=pytest.mark.since("0.10.0")),
        pytest.param("{chat.url}", id="chat deleted"),
        pytest.param(f"{URL}/", id="all chats deleted"),
        pytest.param("{folder.url}", id="folder deleted", marks=pytest.mark.regression(31305, fixed_in="0.12.0")),
    ],
)
def test_a_link_ends(user, make_user, path):
    bob, folder = make_user(), folders.create(user)
    chat = chats.create(user, "Plan", folder=folder)
    link = chats.share(user, chat, readers=[bob])
    chats.share(bob, chats.create(bob, "Bob's"))
    assert bob.client().get(link.url).status_code == 200
    assert titles(user.client().get(f"{URL}/shared")) == ["Plan"]

    user.client().delete(path.format(chat=chat, folder=folder))

    assert bob.client().get(link.url).status_code == 401
    assert titles(user.client().get(f"{URL}/shared")) == []
    assert titles(bob.client().get(f"{URL}/shared")) == ["Bob's"]


def test_a_new_link_does_not_inherit_the_readers_of_a_deleted_one(user, make_user):
    bob, chat = make_user(), chats.create(user)
    assert bob.client().get(chats.share(user, chat, readers=[bob]).url).status_code == 200
    ok(user.client().delete(f"{chat.url}/share"))

    link = chats.share(user, chat)

    assert bob.client().get(link.url).status_code == 401


def test_a_clone_of_a_shared_chat_outlives_the_original(user, make_user):
    bob, chat = make_user(), chats.create(user, "Plan", "Question", "Answer")
    link = chats.share(user, chat, readers=[bob])

    clone = bob.client().post(f"{URL}/{link.id}/clone/shared").json()

    ok(user.client().delete(chat.url))
    assert titles(bob.client().get(f"{URL}/")) == ["Clone of Plan"]
    assert shown(bob.client().get(f"{URL}/{clone['id']}")) == ["Question", "Answer"]


@pytest.mark.since("0.10.0")
def test_cloning_a_shared_chat_needs_the_permission_to_import(admin, user, configure):
    link = chats.share(admin, chats.create(admin), readers=[user])
    configure("permissions", chat={"import": False})

    cloned = user.client().post(f"{URL}/{link.id}/clone/shared")

    assert cloned.status_code == 403
    assert titles(user.client().get(f"{URL}/")) == []


@pytest.mark.parametrize(
    ("replies", "actions"),
    [
        pytest.param(False, ["clone/shared"], id="snapshot"),
        pytest.param(False, ["fork"], id="fork of a snapshot", marks=pytest.mark.since("0.12.0")),
        pytest.param(True, ["clone/shared", "fork"], id="live", marks=pytest.mark.since("0.12.0")),
    ],
)
def test_readers_are_not_given_the_owners_settings(user, make_user, replies, actions):
    bob, document = make_user(), chats.document("Plan", "Question", "Answer")
    chat = chats.restore(user, document | {"params": {"system": "Private prompt"}}, variables={"a": "Private value"})
    link = chats.share(user, chat, readers=[bob], replies=replies)
    assert "Private prompt" in user.client().get(link.url).text

    opened = bob.client().get(link.url)
    copies = [bob.client().post(f"{URL}/{link.id}/{action}") for action in actions]

    for response in opened, *copies:
        assert shown(response) == ["Question", "Answer"]
        assert "Private" not in response.text


@pytest.mark.regression(31650, fixed_in="0.12.0")
def test_readers_open_a_file_that_was_attached_together_with_an_earlier_one(user, make_user, upstream):
    bob, old, new = make_user(), files.upload(user, "old.txt"), files.upload(user, "new.txt")
    upstream.queue(reply.text("Read"), reply.text("Read"))
    first = ask(user.client(), "Read this", files=[old.attachment])
    ask(user.client(), "And this", after=first, files=[old.attachment, new.attachment])
    assert bob.client().get(f"{new.url}/content").status_code == 404

    chats.share(user, chats.Chat(first.chat_id, "Files", ()), readers=[bob])

    assert [bob.client().get(f"{file.url}/content").status_code for file in (old, new)] == [200, 200]


def test_sharing_a_chat_opens_only_the_attachments_that_its_author_may_read(user, make_user, upstream):
    bob = make_user()
    own, foreign = files.upload(user, process=False), files.upload(make_user(), process=False)
    question = {"id": "question", "parentId": None, "role": "user", "content": "Read these"}
    upstream.queue(reply.text("Read"))
    answer = ask(user.client(), "Read these", user_message=question | {"files": [own.attachment, foreign.attachment]})

    chats.share(user, chats.Chat(answer.chat_id, "Files", ()), readers=[bob])

    assert [bob.client().get(f"{file.url}/content").status_code for file in (own, foreign)] == [200, 404]
