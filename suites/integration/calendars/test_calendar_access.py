"""Who may do what with a shared calendar and its events."""

import pytest

from harness import access
from harness.client import calendar, grants
from harness.client.calendar import URL, agenda

WRITERS = {"owner", "writer", "admin"}
MARCH = "start=2040-03-01T00:00:00Z&end=2040-04-01T00:00:00Z"


@pytest.fixture(params=["user", "group"])
def shared(request, cast):
    """Makes a calendar that is shared by grants to users, or to groups."""
    sharing = cast.sharing(request.param)
    return lambda: calendar.create(cast.owner, "Secret", **sharing)


def test_readers_see_a_calendar_and_its_events(cast, shared):
    team = shared()
    event = team.add(cast.owner, "Secret")

    def saw(url):
        return access.matrix(cast, lambda: team, lambda client, _: client.get(url)).saw("Secret")

    assert saw(team.url) == saw(event.url) == WRITERS | {"reader"}
    for listing in "", f"events?{MARCH}", f"events?{MARCH}&calendar_ids={team.id}", "events/search?query=sec":
        assert saw(f"{URL}/{listing}") == {"owner", "reader", "writer"}, listing


@pytest.mark.parametrize(
    ("method", "path", "body", "people"),
    [
        pytest.param("POST", "update", {"name": "Changed"}, WRITERS, id="rename"),
        pytest.param(
            "POST",
            "access/update",
            {"access_grants": []},
            {"owner", "admin"},
            id="share",
            marks=pytest.mark.since("0.12.4"),
        ),
        pytest.param("POST", "default", None, {"owner"}, id="make default"),
        pytest.param("DELETE", "delete", None, {"owner", "admin"}, id="delete"),
    ],
)
def test_who_can_change_a_calendar(cast, shared, method, path, body, people):
    outcome = access.matrix(cast, shared, lambda client, team: client.request(method, f"{team.url}/{path}", json=body))

    assert outcome.allowed == outcome.changed == people


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [("POST", "update", {"title": "Changed"}), ("DELETE", "delete", None)],
    ids=["edit", "delete"],
)
def test_only_writers_can_change_an_event(cast, shared, method, path, body):
    team = shared()

    outcome = access.matrix(
        cast,
        lambda: team.add(cast.owner),
        lambda client, event: client.request(method, f"{event.url}/{path}", json=body),
    )

    assert outcome.allowed == outcome.changed == WRITERS


def test_only_writers_can_add_an_event(cast, shared):
    outcome = access.matrix(
        cast,
        shared,
        lambda client, team: client.post(f"{URL}/events/create", json=team.form("Added")),
        read=lambda owner, team: owner.get(f"{URL}/events?{MARCH}&calendar_ids={team.id}"),
    )

    assert outcome.allowed == outcome.changed == WRITERS


def test_a_reader_cannot_move_an_event_into_a_calendar(admin, user):
    team = calendar.create(admin, readers=[user])
    event = calendar.create(user).add(user)

    moved = user.client().post(f"{event.url}/update", json={"calendar_id": team.id})

    assert moved.status_code == 403
    assert agenda(admin) == []


def test_a_user_cannot_show_a_calendar_to_everyone_without_the_permission(user, make_user):
    form = {"name": "Mine", "access_grants": grants.grants([grants.EVERYONE])}

    made = user.client().post(f"{URL}/create", json=form).json()

    assert make_user().client().get(f"{URL}/{made['id']}").status_code == 403


@pytest.mark.parametrize(
    ("section", "change"),
    [("admin", {"ENABLE_CALENDAR": False}), ("permissions", {"features": {"calendar": False}})],
    ids=["for everyone", "for users"],
)
def test_calendars_can_be_turned_off(user, configure, target, section, change):
    work = calendar.create(user)
    event = work.add(user)
    calls = [("GET", url) for url in (f"{URL}/", f"{URL}/events?{MARCH}", f"{URL}/events/search", work.url, event.url)]
    calls += [("POST", url) for url in (f"{URL}/create", f"{work.url}/update", f"{work.url}/default")]
    calls += [("POST", url) for url in (f"{URL}/events/create", f"{event.url}/update", f"{event.url}/rsvp")]
    if target.has("0.12.4"):
        calls += [("POST", f"{work.url}/access/update")]
    calls += [("DELETE", f"{event.url}/delete"), ("DELETE", f"{work.url}/delete")]
    form = work.form("Changed", name="Changed", status="accepted", access_grants=[])

    configure(section, **change)

    assert {call: user.client().request(*call, json=form).status_code for call in calls} == dict.fromkeys(calls, 403)
