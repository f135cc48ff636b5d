"""A person's webhook targets, and what is delivered to them."""

from datetime import UTC, datetime, timedelta

import pytest

from harness import reply
from harness.chat import ask
from harness.client import automations, calendar, channels, groups
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.11.0")

URL = "/api/v1/notifications"


@pytest.fixture
def server(instance_with):
    """One that may call the listener."""
    webhooks = {"ENABLE_USER_WEBHOOKS": True, "ENABLE_RAG_LOCAL_WEB_FETCH": True, "ENABLE_CHANNELS": True}
    return instance_with(webhooks | automations.QUICK_SCHEDULER)


@pytest.fixture
def person(server, make_user):
    person = make_user(on=server)
    groups.permit(person, "features.webhooks")
    return person


@pytest.fixture
def add_target(person, listener):
    """Adds a target whose id is also its path on the listener."""

    def add(name, *events, status=200, **fields):
        url = listener.route("POST", f"/{name}", {}, status=status, optional=True)
        form = {"id": name, "config": {"url": url}, "events": events, "delivery": "always", **fields}
        ok(person.client().post(f"{URL}/targets", json=form))
        return f"{URL}/targets/{name}"

    return add


def defaults(person):
    return {each["id"]: each["is_default"] for each in ok(person.client().get(f"{URL}/targets"))["targets"]}


def test_the_events_to_choose_from_are_listed(person):
    events = {each["event"] for each in person.client().get(f"{URL}/events").json()["events"]}

    assert events >= {"chat.finished", "chat.failed", "channel.message", "calendar.alert"}


def test_an_address_is_never_shown_again_and_survives_an_edit(person, listener):
    url = listener.route("POST", "/secret-token-1234", {})
    made = person.client().post(f"{URL}/targets", json={"id": "phone", "config": {"url": url}})

    edit = {"id": "tablet", "config": {"url": made.json()["config"]["url_masked"]}}
    edited = person.client().put(f"{URL}/targets/phone", json=edit)
    tested = person.client().post(f"{URL}/targets/tablet/test")

    assert "secret-token" not in made.text + edited.text + person.client().get(f"{URL}/targets").text
    assert tested.status_code == 200
    assert listener.wait_for("/secret-token-1234").json() == {"action": "test", "user_id": person.id}


def test_the_default_target_is_the_first_or_the_chosen_one(person, add_target):
    add_target("first")
    second = add_target("second")
    assert defaults(person) == {"first": True, "second": False}

    person.client().put(f"{second}/default")
    assert defaults(person) == {"first": False, "second": True}

    person.client().delete(second)
    assert defaults(person) == {"first": True}


@pytest.mark.regression(29947, fixed_in="0.11.4")
def test_a_name_that_would_not_fit_in_a_path_is_tidied(person, listener):
    form = {"id": "Home / Phone", "config": {"url": listener.route("POST", "/phone", {})}}

    made = person.client().post(f"{URL}/targets", json=form)

    assert made.json()["id"] == "home-phone"
    assert person.client().post(f"{URL}/targets/home-phone/test").status_code == 200
    assert person.client().delete(f"{URL}/targets/home-phone").status_code == 200
    assert defaults(person) == {}


@pytest.mark.known_bug("Deleting the last target leaves an empty default, which a new target does not replace")
def test_a_target_that_replaces_the_only_one_is_the_default(person, add_target):
    ok(person.client().delete(add_target("old")))

    add_target("new")

    assert defaults(person) == {"new": True}


@pytest.mark.parametrize(
    "fault",
    [{"id": "TAKEN"}, {"events": ["chat.exploded"]}, {"delivery": "never"}, {"config": {}}],
    ids=["id", "event", "delivery", "address"],
)
def test_a_faulty_target_is_refused(person, add_target, listener, fault):
    add_target("taken")

    refused = person.client().post(f"{URL}/targets", json={"id": "new", "config": {"url": listener.url}} | fault)

    assert refused.status_code == 400
    assert defaults(person) == {"taken": True}


def test_targets_are_private_and_need_the_permission(server, person, add_target, make_user, listener):
    target, admin = add_target("phone"), make_user("admin", on=server)

    assert defaults(admin) == {}
    assert admin.client().post(f"{target}/test").status_code == 400
    assert admin.client().delete(target).status_code == 404
    assert make_user(on=server).client().get(f"{URL}/targets").status_code == 403
    assert (defaults(person), listener.requests()) == ({"phone": True}, [])


def test_a_local_address_is_refused_by_default(admin, configure, listener):
    configure("admin", ENABLE_USER_WEBHOOKS=True)

    refused = admin.client().post(f"{URL}/targets", json={"id": "local", "config": {"url": f"{listener.url}/hook"}})

    assert refused.status_code == 400
    assert (defaults(admin), listener.requests()) == ({}, [])


@pytest.mark.regression(31565, fixed_in="0.12.0")
def test_a_finished_reply_goes_only_to_the_targets_that_want_it(person, add_target, upstream, listener):
    add_target("disabled", "chat.finished", enabled=False)
    add_target("when-away", "chat.finished", delivery="away")
    add_target("failures", "chat.failed")
    # Targets are called in order, so the others have had their turn when this one is called.
    add_target("wanted", "chat.finished")
    upstream.queue(reply.text("It is done"))

    answer = ask(person.client(), "Do it")

    sent = listener.wait_for("/wanted").json()
    assert (sent["action"], sent["message"]) == ("chat", "It is done")
    assert sent["url"].endswith(f"/c/{answer.chat_id}")
    assert [request.path for request in listener.requests()] == ["/wanted"]


@pytest.mark.regression(32003, fixed_in="0.12.0")
def test_a_providers_error_is_announced(person, add_target, upstream, listener):
    add_target("failures", "chat.failed")
    upstream.queue(reply.error(500, "Out of memory"))

    ask(person.client(), "Do it")

    sent = listener.wait_for("/failures").json()
    assert sent["action"] == "chat_failed"
    assert "Out of memory" in sent["message"]


@pytest.mark.regression(32403, fixed_in="0.12.1")
def test_a_channel_message_is_announced_to_a_member(server, person, add_target, make_user, listener):
    add_target("channels", "channel.message")
    colleague = make_user(on=server)

    channels.group(colleague, [person], "team").post(colleague, "Lunch?")

    sent = listener.wait_for("/channels").json()
    assert (sent["action"], sent["title"]) == ("channel", "team")
    assert "Lunch?" in sent["message"]


def test_a_reminder_is_announced(person, add_target, listener):
    add_target("reminders", "calendar.alert")

    event = calendar.personal(person).add(person, "Dentist", datetime.now(UTC) + timedelta(minutes=5))

    sent = listener.wait_for("/reminders").json()
    assert (sent["action"], sent["title"], sent["event_id"]) == ("calendar_alert", "Dentist", event.id)


@pytest.mark.known_bug("A failed delivery ends the loop over a person's targets")
def test_a_broken_target_does_not_silence_the_next(server, person, add_target, upstream, listener):
    server.allow_traceback("503|Webhook delivery failed", because="the first target is down")
    add_target("broken", "chat.finished", status=503)
    add_target("working", "chat.finished", "calendar.alert")
    upstream.queue(reply.text("It is done"))

    ask(person.client(), "Do it")

    listener.wait_for("/broken")
    calendar.personal(person).add(person, "A later event", datetime.now(UTC) + timedelta(minutes=5))
    listener.wait_for("/working", lambda request: request.json()["action"] == "calendar_alert")
    assert "chat" in [request.json()["action"] for request in listener.requests("/working")]
