"""The records of external vector stores, which are kept without calling the store."""

import pytest

from harness.client import files
from harness.client.grants import grants
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.10.0")

CONNECTIONS = "/api/v1/knowledge/external/connections"
KEY = "store-key"


@pytest.fixture
def form(listener):
    return {"name": "Store", "provider": "qdrant", "endpoint": listener.url, "auth_config": {"api_key": KEY}}


def test_a_connection_is_kept_changed_and_deleted_without_showing_its_key(admin, user, form):
    client = admin.client()

    created = client.post(CONNECTIONS, json=form)
    url = f"{CONNECTIONS}/{created.json()['id']}"
    changed = client.patch(url, json=form | {"name": "Renamed", "auth_config": None})
    read, listed, refused = client.get(url), client.get(CONNECTIONS), user.client().get(url)
    deleted = client.delete(url)

    assert (read.json()["name"], read.json()["auth_configured"]) == ("Renamed", True)
    assert listed.json() == {"items": [read.json()], "total": 1}
    assert KEY not in created.text + changed.text + read.text
    assert refused.status_code == 401
    assert (deleted.json(), ok(client.get(CONNECTIONS))["items"]) == (True, [])


def test_an_external_base_takes_no_files_and_holds_on_to_its_connection(admin, form):
    client = admin.client()
    connection = ok(client.post(CONNECTIONS, json=form))["id"]
    source = {"name": "articles", "config": {"content_field": "text"}}

    created = client.post(
        "/api/v1/knowledge/external/knowledge/create",
        json={"name": "Articles", "connection_id": connection, "source": source},
    )

    url = f"/api/v1/knowledge/{created.json()['id']}"
    assert ok(client.get(url))["meta"]["external"]["connection_id"] == connection
    assert client.post(f"{url}/file/add", json={"file_id": files.upload(admin).id}).status_code == 400
    assert client.delete(f"{CONNECTIONS}/{connection}").status_code == 400
    ok(client.delete(f"{url}/delete"))
    assert ok(client.get(CONNECTIONS))["items"] == []


@pytest.mark.regression(28113, fixed_in="0.11.1")
def test_deleting_one_of_two_bases_keeps_their_connection(admin, form):
    client = admin.client()
    connection = ok(client.post(CONNECTIONS, json=form))["id"]
    base = {"name": "Articles", "connection_id": connection, "source": {"name": "a", "config": {"content_field": "t"}}}
    first, _ = (ok(client.post("/api/v1/knowledge/external/knowledge/create", json=base)) for _ in range(2))

    deleted = client.delete(f"/api/v1/knowledge/{first['id']}/delete")

    assert deleted.status_code == 200
    assert [each["id"] for each in ok(client.get(CONNECTIONS))["items"]] == [connection]


def external_base(admin, form, access_grants):
    """A base on a new connection."""
    connection = ok(admin.client().post(CONNECTIONS, json=form))["id"]
    base = {"name": "Articles", "connection_id": connection, "source": {"name": "a", "config": {"content_field": "t"}}}
    return ok(
        admin.client().post("/api/v1/knowledge/external/knowledge/create", json=base | {"access_grants": access_grants})
    )


@pytest.mark.regression(28113, fixed_in="0.11.1")
def test_a_writer_who_deletes_the_last_base_leaves_its_connection_to_the_admins(admin, user, form):
    base = external_base(admin, form, grants(writers=[user]))

    deleted = user.client().delete(f"/api/v1/knowledge/{base['id']}/delete")

    assert deleted.json() is True
    assert [each["name"] for each in ok(admin.client().get(CONNECTIONS))["items"]] == ["Store"]


@pytest.mark.since("0.11.0")
def test_an_external_base_cannot_be_opened_to_people_without_an_account(admin, user, form):
    anyone = {"principal_type": "anyone", "principal_id": "*", "permission": "read"}

    base = external_base(admin, form, [anyone, *grants([user])])

    stored = ok(admin.client().get(f"/api/v1/knowledge/{base['id']}"))["access_grants"]
    assert [each["principal_id"] for each in stored] == [user.id]
