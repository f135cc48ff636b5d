import base64
import time

import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import chats
from harness.instance.http import ok

ME = "/api/v1/users/user"
PICTURE = b"\x89PNG\r\n\x1a\n and so on"


def update_profile(user, **fields):
    form = {"name": user.name, "profile_image_url": "/user.png"} | fields
    return user.client().post("/api/v1/auths/update/profile", json=form)


@pytest.mark.smoke
@pytest.mark.regression(26627, fixed_in="0.10.2")
def test_a_user_who_is_no_admin_can_save_settings(user, make_user):
    ui = {"models": [MODEL], "widescreenMode": True}

    saved = user.client().post(f"{ME}/settings/update", json={"ui": ui})

    assert saved.status_code == 200
    assert ok(user.signed_in_again().client().get(f"{ME}/settings"))["ui"] == ui
    assert ok(make_user().client().get(f"{ME}/settings")) is None


@pytest.mark.parametrize(
    ("form", "added"),
    [
        pytest.param(
            {"version": 2}, {}, id="no interface settings", marks=pytest.mark.regression(27766, fixed_in="0.11.1")
        ),
        pytest.param(
            {"ui": {"chatBubble": False}},
            {"chatBubble": False},
            id="another one",
            marks=pytest.mark.regression(30183, fixed_in="0.11.4"),
        ),
    ],
)
def test_a_save_keeps_the_settings_that_it_does_not_name(user, form, added):
    ok(user.client().post(f"{ME}/settings/update", json={"ui": {"widescreenMode": True}}))

    saved = user.client().post(f"{ME}/settings/update", json=form)

    assert saved.status_code == 200
    assert ok(user.client().get(f"{ME}/settings"))["ui"] == {"widescreenMode": True} | added


@pytest.mark.since("0.11.1")
def test_own_settings_lie_over_the_default_ones(user, configure):
    configure("admin", DEFAULT_INTERFACE_SETTINGS={"widescreenMode": True, "chatBubble": False})

    ok(user.client().post(f"{ME}/settings/update", json={"ui": {"chatBubble": True}}))

    assert user.client().get(f"{ME}/settings").json()["ui"] == {"widescreenMode": True, "chatBubble": True}
    assert user.client().get(f"{ME}/settings?raw=true").json()["ui"] == {"chatBubble": True}


def test_a_profile_is_saved_but_cannot_change_the_role(user):
    profile = {"name": "Renamed", "bio": "Likes tea", "gender": "other", "date_of_birth": "1990-02-28"}

    saved = update_profile(user, **profile, role="admin")

    assert saved.status_code == 200
    assert ok(user.client().get("/api/v1/auths/")).items() >= (profile | {"role": "user"}).items()


def test_others_see_an_uploaded_picture(user, make_user):
    ok(update_profile(user, profile_image_url=f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}"))

    picture = make_user().client().get(f"{user.url}/profile/image")

    assert (picture.headers["content-type"], picture.content) == ("image/png", PICTURE)


@pytest.mark.parametrize(
    "url", ["javascript:void(0)", "data:image/svg+xml;base64,PHN2Zy8+", "data:text/html,x"], ids=str
)
def test_a_picture_that_could_hold_a_script_is_refused(admin, user, url):
    refused = update_profile(user, profile_image_url=url)

    assert refused.status_code == 422
    assert ok(admin.client().get(user.url))["profile_image_url"] == "/user.png"


def test_a_time_zone_is_saved(admin, user):
    saved = user.client().post("/api/v1/auths/update/timezone", json={"timezone": "Asia/Tokyo"})

    assert saved.status_code == 200
    assert ok(admin.client().get(user.url))["timezone"] == "Asia/Tokyo"


def test_others_see_a_status(user, make_user):
    status = {"status_emoji": "tea", "status_message": "Back soon"}

    saved = user.client().post(f"{ME}/status/update", json=status)

    assert saved.status_code == 200
    assert user.client().get(f"{ME}/status").json().items() >= status.items()
    assert make_user().client().get(f"{user.url}/info").json().items() >= status.items()


def test_no_status_can_be_set_while_statuses_are_off(admin, user, configure):
    configure("admin", ENABLE_USER_STATUS=False)

    refused = user.client().post(f"{ME}/status/update", json={"status_message": "Back soon"})

    assert refused.status_code == 403
    assert ok(admin.client().get(user.url))["status_message"] is None
    assert user.client().get(f"{ME}/status").status_code == 403


def test_new_info_is_merged_into_the_old(user):
    ok(user.client().post(f"{ME}/info/update", json={"location": "Here", "desk": 4}))

    user.client().post(f"{ME}/info/update", json={"location": "There"})

    assert user.client().get(f"{ME}/info").json() == {"location": "There", "desk": 4}


@pytest.mark.since("0.11.0")
def test_variables_are_replaced_as_a_whole_and_are_personal(user, make_user):
    ok(user.client().post(f"{ME}/variables/update", json={"variables": {"team": "Red"}}))

    user.client().post(f"{ME}/variables/update", json={"variables": {"city": "Oslo"}})

    assert user.client().get(f"{ME}/variables").json() == {"variables": {"city": "Oslo"}}
    assert make_user().client().get(f"{ME}/variables").json() == {"variables": {}}


@pytest.mark.regression(31615, fixed_in="0.12.0")
@pytest.mark.since("0.11.0")
def test_the_limit_on_variables_counts_characters_in_any_alphabet(user):
    within, beyond = ({f"part_{number}": "я" * 19_000 for number in range(count)} for count in (5, 6))

    saved = [user.client().post(f"{ME}/variables/update", json={"variables": each}) for each in (within, beyond)]

    assert [each.status_code for each in saved] == [200, 400]
    assert user.client().get(f"{ME}/variables").json() == {"variables": within}


@pytest.mark.since("0.11.0")
def test_usage_counts_own_chats_only(admin, user, upstream):
    upstream.queue(reply.text("A", usage=(3, 2)), reply.text("B", usage=(7, 4)), reply.text("C", usage=(9, 9)))
    ask(user.client(), "Two", after=ask(user.client(), "One"))
    ask(admin.client(), "Three")

    usage = user.client().get("/api/v1/users/usage?days=7").json()

    expected = {"input_tokens": 10, "output_tokens": 6, "lifetime_tokens": 16, "total_chats": 1, "messages": 4}
    assert usage["totals"].items() >= expected.items()
    assert usage["insights"]["most_used_model"] == MODEL
    assert sum(day["tokens"] for day in usage["heatmap"]) == 16


@pytest.mark.since("0.11.0")
def test_usage_leaves_out_the_days_models_and_tools_of_other_people(admin, user):
    for person, days_ago, model, tool in (user, 1, "small", "add"), (admin, 3, "large", "search"):
        document, then = chats.document("Earlier", "Question", "Answer"), int(time.time()) - days_ago * 86400
        for message in document["messages"]:
            message["timestamp"] = then
        document["messages"][1] |= {"model": model, "output": [{"type": "function_call", "name": tool}]}
        chats.restore(person, document)

    usage = user.client().get("/api/v1/users/usage?days=7").json()

    assert (usage["totals"]["active_days"], usage["totals"]["models_used"]) == (1, 1)
    assert [each["model_id"] for each in usage["top_models"]] == ["small"]
    assert usage["top_tools"] == [{"name": "add", "count": 1}]
