import pytest

from harness.client import actors, groups
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

WEBHOOKS = "/api/events/webhooks"


@pytest.fixture
def server(package_instance_with):
    return package_instance_with({"ENABLE_LOCAL_WEB_FETCH": True})


@pytest.fixture
def owner(server):
    return actors.owner_of(server)


@pytest.fixture
def subscribe(server, listener):
    def add(path, *events, **fields):
        form = {"name": path, "url": listener.route("POST", path, {}), "events": events, **fields}
        url = f"{WEBHOOKS}/{ok(server.client().post(WEBHOOKS, json=form))['id']}"
        server.until_test_ends.callback(server.client().delete, url)
        return url

    return add


def about(id):
    return lambda request: request.json()["subject"]["id"] == id


def heard(listener, path):
    return [(each.json()["event"], each.json()["subject"]["id"]) for each in listener.requests(path)]


def test_a_webhook_is_told_who_made_an_account_but_not_its_secrets(server, owner, subscribe, listener):
    subscribe("/hook", "user.created")

    user = actors.create(server)

    request = listener.wait_for("/hook", about(user.id))
    event = request.json()
    assert (event["event"], event["actor"]["id"], event["data"]["role"]) == ("user.created", owner.id, "user")
    assert not [secret for secret in (user.password, user.token, owner.token) if secret in str(event)]


def test_a_pattern_selects_the_events_of_one_kind(server, owner, subscribe, listener):
    subscribe("/hook", "group.*")

    user = actors.create(server)
    group = groups.create(owner, members=[user])

    listener.wait_for("/hook", lambda request: request.json()["event"] == "group.member_added")
    listener.wait_for("/hook", lambda request: request.json()["event"] == "group.created")
    assert sorted(heard(listener, "/hook")) == [("group.created", group.id), ("group.member_added", group.id)]


@pytest.mark.parametrize(("method", "body"), [("PUT", {"enabled": False}), ("DELETE", None)])
def test_a_webhook_that_is_off_or_deleted_hears_no_more(owner, subscribe, listener, method, body):
    # Webhooks are called in order, so the witness hears of an event last.
    webhook, _ = subscribe("/hook", "group.created"), subscribe("/witness", "group.created")
    before = groups.create(owner)
    listener.wait_for("/witness", about(before.id))

    stopped = owner.client().request(method, webhook, json=body)

    assert stopped.status_code == 200
    listener.wait_for("/witness", about(groups.create(owner).id))
    assert heard(listener, "/hook") == [("group.created", before.id)]


def test_an_event_outside_the_catalogue_is_refused(owner, listener):
    catalogue = {each["event"] for each in owner.client().get("/api/events").json()["events"]}

    refused = owner.client().post(WEBHOOKS, json={"url": listener.url, "events": ["user.hatched"]})

    assert {"user.created", "auth.login", "group.deleted"} <= catalogue
    assert refused.status_code == 400
    assert owner.client().get(WEBHOOKS).json() == []


def test_a_local_address_is_refused_by_default(admin, listener):
    refused = admin.client().post(WEBHOOKS, json={"url": f"{listener.url}/hook", "events": ["*"]})

    assert refused.status_code == 400
    assert admin.client().get(WEBHOOKS).json() == []
    assert listener.requests("/hook") == []
