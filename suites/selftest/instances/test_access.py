import pytest

from harness import access
from harness.client import notes
from harness.errors import SetupError


def test_a_refusal_that_still_changed_the_thing_is_noticed(cast):
    def leaky_update(client, note):
        cast.owner.client().post(f"{note.url}/update", json={"title": f"Changed by {client.name}"})
        return client.get(note.url)

    with pytest.raises(AssertionError, match=r"anonymous was refused \(401.*the owner's copy changed"):
        access.matrix(cast, lambda: notes.create(cast.owner), leaky_update)


def test_a_malformed_request_does_not_pass_for_a_refused_one(cast):
    with pytest.raises(SetupError, match="malformed"):
        access.matrix(cast, lambda: notes.create(cast.owner), lambda client, note: client.post(f"{note.url}/update"))


def test_sharing_that_the_server_dropped_stops_the_test(cast):
    with pytest.raises(SetupError, match="dropped grants"):
        notes.create(cast.owner, **cast.sharing())
