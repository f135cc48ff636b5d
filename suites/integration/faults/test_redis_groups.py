"""Redis behind a Sentinel, and as a Redis Cluster."""

from contextlib import ExitStack

import pytest

from harness.client import actors
from harness.instance.http import ok
from harness.services.redis_groups import start_redis_cluster, start_sentinel

pytestmark = pytest.mark.slow


@pytest.fixture
def started(this_run):
    with ExitStack() as stack:
        yield lambda start, **options: stack.enter_context(start(this_run.scratch, **options))


@pytest.mark.parametrize(
    "options",
    [
        pytest.param(
            {"name": "myMaster", "master_password": False, "sentinel_password": False},
            id="a master name with capitals",
            marks=pytest.mark.regression(32234, fixed_in="0.12.1"),
        ),
        pytest.param({}, id="a password on both", marks=pytest.mark.regression(32241, fixed_in="0.12.1")),
        pytest.param({"sentinel_password": False}, id="a password on the master alone"),
    ],
)
def test_a_server_finds_its_redis_through_a_sentinel(started, try_start, options):
    sentinel = started(start_sentinel, **options)
    start = try_start(sentinel.env)
    assert start.started, start.log[-2000:]
    owner = actors.owner_of(start.instance)

    signed_out = owner.client().post("/api/v1/auths/signout")

    assert signed_out.status_code == 200
    assert sentinel.master.call("KEYS", "*revoked*") != []
    assert actors.signed_in_as(owner.client()) is None


def test_sessions_and_chats_outlive_a_failover(started, cluster_with, customer_of):
    sentinel = started(start_sentinel, sentinel_password=False)
    cluster = cluster_with(sentinel.env)
    cluster.allow_traceback(r"redis\.", because="the master dies")
    customer = customer_of(cluster)
    ended = customer.person.signed_in_again()
    ok(ended.client().post("/api/v1/auths/signout"))

    sentinel.fail_over()

    assert customer.chat_on() == customer.whole_chat
    assert [actors.signed_in_as(ended.at(node).client()) for node in cluster] == [None, None]


def test_a_reply_streams_and_is_stopped_across_servers_on_a_redis_cluster(started, cluster_with, customer_of):
    redis = started(start_redis_cluster)
    customer = customer_of(cluster_with(redis.env))
    turn, hold = customer.begin_story()

    ok(customer.elsewhere.client().post(f"/api/tasks/chat/{turn.chat_id}/stop"))

    hold.wait_until_dropped()
    assert turn.wait().content == "Once upon"
    assert all(shard.call("DBSIZE") for shard in redis.shards)
