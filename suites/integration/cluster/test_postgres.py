"""Where Postgres differs from SQLite: the order of rows, the range of numbers, JSON as text, and transactions."""

import pytest

from harness.chat import use_tool
from harness.client import actors, automations, calendar, files, retrieval
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def admin(cluster):
    return actors.create(cluster.nodes[0], "admin")


@pytest.mark.regression(32157, fixed_in="0.12.0")
def test_an_account_made_in_the_same_second_is_not_taken_for_the_primary_admin(cluster, admin):
    owner, twin = actors.owner_of(cluster.nodes[0]), actors.create(cluster.nodes[0])
    with cluster.connect() as database:
        # Postgres stores a changed row anew, so the owner's comes to lie behind the other.
        for account in twin, owner:
            database.execute('UPDATE "user" SET created_at = 1000 WHERE id = %s', [account.id])

    renamed = [admin.client().post(f"{each.url}/update", json={"name": "Renamed"}) for each in (twin, owner)]

    assert [each.status_code for each in renamed] == [200, 403]
    assert [ok(admin.client().get(each.url))["name"] for each in (twin, owner)] == ["Renamed", owner.name]


@pytest.mark.regression(31422, fixed_in="0.12.0")
def test_an_automation_is_found_by_a_chinese_word(admin):
    automations.create(admin, "Weather", "今天的天气")
    automations.create(admin, "News", "今天的新闻")

    found = admin.client().get(f"{automations.URL}/list", params={"query": "天气"})

    assert [each["name"] for each in found.json()["items"]] == ["Weather"]


@pytest.mark.regression(27717, fixed_in="0.11.1")
def test_a_model_searches_the_calendar_without_an_end_date(admin, upstream):
    calendar.personal(admin).add(admin, "Dentist", "2040-03-05 09:00")

    found = use_tool(upstream, admin, "search_calendar_events", {"start": "2040-03-01 00:00"})

    assert [each["title"] for each in found.get("events", [])] == ["Dentist"], found


@pytest.mark.regression(30133, fixed_in="0.11.4")
def test_a_search_that_finds_nothing_gives_its_connection_back(cluster, admin):
    unindexed = files.upload(admin, process=False)

    assert retrieval.search(admin, unindexed.collection) == []

    held = "SELECT query FROM pg_stat_activity WHERE datname = current_database() AND state = 'idle in transaction'"
    with cluster.connect() as database:
        wait_for(lambda: database.execute(held).fetchall(), lambda rows: not rows, what="every transaction to end")
