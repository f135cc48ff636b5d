"""The ways in which several processes come to serve one installation."""

from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import psutil
import pytest

from harness.client import actors, channels, config
from harness.client.sockets import Socket
from harness.errors import SetupError
from harness.instance.cluster import Cluster
from harness.wait import wait_for

pytestmark = [pytest.mark.slow, pytest.mark.requires_postgres]


@contextmanager
def suspended(worker):
    """Whatever connects meanwhile gets the other worker."""
    worker.suspend()
    try:
        yield
    finally:
        worker.resume()


def test_two_workers_of_one_server_share_settings_and_live_messages(cluster_with):
    [server] = cluster_with({"UVICORN_WORKERS": 2}, size=1)

    def listening():
        children = server.server.process.children()
        return [each for each in children if any(held.status == psutil.CONN_LISTEN for held in each.net_connections())]

    wait_for(
        lambda: server.log_since(0).count("Scheduler worker started") >= 2,
        what="both workers",
        timeout=120,
        error=SetupError,
    )
    first, second = listening()
    with suspended(second):
        config.change(server.client(), "admin", ENABLE_CHANNELS=True)
        owner, bob = actors.owner_of(server), actors.create(server)
        channel = channels.create(owner, writers=[bob])
        tab = Socket(owner.client())

    with suspended(first):
        channel.post(bob, "From the other worker")

    assert channels.wait_for_event(tab, "message")["data"]["data"]["content"] == "From the other worker"


@pytest.mark.known_bug("Migrations take no lock, so of two servers that start together on an empty database, one dies")
def test_two_servers_start_at_once_on_an_empty_database(pool):
    # A server lives as long as the thread that started it. Naming a number of workers makes a start a plain one.
    with ThreadPoolExecutor(2) as threads, Cluster(pool, {"UVICORN_WORKERS": 1}) as cluster:
        with cluster.connect() as database, database.transaction(force_rollback=True):
            database.execute("CREATE TABLE alembic_version ()")  # Holds both at their first write.
            starts = {node: threads.submit(node.use) for node in cluster}
            cluster.wait_until_blocked(2, timeout=120)

        wait(starts.values())

        survivor, *others = [node for node, start in starts.items() if not start.exception()]
        owner = actors.owner_of(survivor)
        assert [actors.signed_in_as(owner.at(other).client()) for other in others] == [owner.id]
