"""Work that is repeated leaves nothing behind in the server."""

import json

from harness import reply
from harness.chat import ask, begin_story
from harness.client import actors, functions
from harness.client.sockets import Socket
from harness.instance.http import ok
from harness.wait import wait_for

ROUNDS, SIZE = 10, 200_000
# A plugin runs in the server, so it can count what that holds.
GAUGE = """
    import asyncio, gc, json, tracemalloc

    class Pipe:
        async def pipe(self, body):
            tracemalloc.start()
            gc.collect()
            return json.dumps({"bytes": tracemalloc.get_traced_memory()[0], "tasks": len(asyncio.all_tasks())})
"""


def test_finished_failed_and_stopped_replies_leave_no_memory_tasks_files_or_keys(cluster, upstream):
    server = cluster.nodes[0]
    admin = actors.owner_of(server)
    gauge, client = functions.create(admin, GAUGE), admin.client()

    def held():
        answer = ok(client.post("/api/chat/completions", json={"model": gauge.id, "messages": []}))
        inside = json.loads(answer["choices"][0]["message"]["content"])
        return inside | {"files": server.server.process.num_fds(), "keys": cluster.redis.call("DBSIZE")}

    def work():
        with Socket(client) as tab:
            upstream.queue(reply.text("y" * SIZE), reply.error(429, "Slow down"))
            ask(client, "x" * SIZE, socket=tab)
            ask(client, "x" * SIZE, socket=tab)
            turn, _ = begin_story(upstream, client, socket=tab, system="x" * SIZE)
            ok(client.post(f"/api/tasks/chat/{turn.chat_id}/stop"))
            turn.wait()

    work()
    held()
    work()  # Fills the caches and pools, now that memory is traced.
    before = held()

    for _ in range(ROUNDS):
        work()

    # To keep one thing from each round would reach these.
    too_much = {"bytes": ROUNDS * SIZE, "tasks": ROUNDS, "files": ROUNDS, "keys": ROUNDS}
    wait_for(
        lambda: {name: more for name, now in held().items() if (more := now - before[name]) >= too_much[name]},
        lambda leaked: not leaked,
        what="the server to let go",
        longest_pause=1,
    )
