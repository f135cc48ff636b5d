import pytest

from harness.client import channels
from harness.client.sockets import Socket

pytestmark = pytest.mark.usefixtures("channels_on")


@pytest.mark.regression(32665, fixed_in="0.12.4")
def test_deleting_a_message_deletes_its_thread(admin, make_user):
    bob = make_user()
    channel = channels.create(admin, writers=[bob])
    question = channel.post(admin, "Lunch?")
    answer = channel.post(bob, "Yes", thread=question)
    assert bob.client().get(answer.url).json()["content"] == "Yes"

    deleted = admin.client().delete(f"{question.url}/delete")

    assert deleted.status_code == 200
    assert bob.client().get(answer.url).status_code == 404


def test_replies_stay_in_their_thread_and_are_counted(admin, user):
    channel = channels.create(admin, writers=[user])
    question = channel.post(admin, "Lunch?")
    channel.post(user, "Yes", thread=question)
    channel.post(admin, "At noon", thread=question)

    thread = user.client().get(f"{question.url}/thread")

    assert [(each["user"]["name"], each["content"]) for each in thread.json()] == [
        (admin.name, "At noon"),
        (user.name, "Yes"),
        (admin.name, "Lunch?"),
    ]
    assert [(each["content"], each["reply_count"]) for each in channel.messages(user)] == [("Lunch?", 2)]


def test_deleting_a_reply_lowers_the_count_for_those_watching(admin, user):
    channel = channels.create(admin, writers=[user])
    question = channel.post(admin, "Lunch?")
    channel.post(user, "Yes", thread=question)
    mistake = channel.post(user, "No", thread=question)
    watching = Socket(admin.client())

    user.client().delete(f"{mistake.url}/delete")

    assert channels.wait_for_event(watching, "message:reply")["data"]["data"]["reply_count"] == 1
    assert channel.messages(admin)[0]["reply_count"] == 1


def test_a_quote_shows_its_message_until_that_is_deleted(admin, user):
    channel = channels.create(admin, writers=[user])
    quoted = channel.post(admin, "Lunch?")
    channel.post(user, "Yes", reply_to_id=quoted.id)
    assert channel.messages(user)[1]["reply_to_message"]["content"] == "Lunch?"

    admin.client().delete(f"{quoted.url}/delete")

    assert [(each["content"], each["reply_to_message"]) for each in channel.messages(user)] == [("Yes", None)]


@pytest.mark.regression(25766, fixed_in="0.10.0")
@pytest.mark.parametrize("link", ["parent_id", "reply_to_id"])
def test_a_message_cannot_answer_one_in_another_channel(admin, user, link):
    elsewhere = channels.create(admin, "board").post(admin, "Salaries")
    channel = channels.create(admin, writers=[user])

    posted = user.client().post(f"{channel.url}/messages/post", json={"content": "Hi", link: elsewhere.id})

    assert posted.status_code == 400
    assert channel.messages(user) == []
    assert admin.client().get(elsewhere.url).json()["reply_count"] == 0
