import pytest

from harness.client import channels


@pytest.fixture(autouse=True)
def _channels_on(configure):
    configure("admin", ENABLE_CHANNELS=True)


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
