import pytest

from harness import reply
from harness.chat import MODEL, ask
from harness.client import actors, chats, config, files, functions, models, retrieval
from harness.fakes.models.tasks import TITLE
from harness.instance.http import MissingRoute, ok
from harness.wait import wait_for

SHOUTING = """
class Filter:
    def inlet(self, body):
        body["messages"][-1]["content"] += "!"
        return body
"""


def test_a_restart_keeps_the_address_and_the_data(instance, user):
    chat, address, before = chats.create(user, "Kept"), instance.base_url, instance.server.process.pid

    instance.restart()

    assert instance.server.process.pid != before
    assert instance.base_url == address
    assert ok(user.client().get(chat.url))["title"] == "Kept"


def test_a_restart_with_other_settings_lasts_for_one_test(instance, pool):
    instance.restart({"WEBUI_NAME": "Other"})
    assert ok(instance.anonymous().get("/api/config"))["name"].startswith("Other")

    pool.end_test()

    assert ok(instance.anonymous().get("/api/config"))["name"] == "Open WebUI"


def test_a_fresh_instance_is_fresh_each_time(fresh_instance, pool):
    files.upload(actors.owner_of(fresh_instance))
    assert "onboarding" not in ok(fresh_instance.anonymous().get("/api/config"))

    pool.end_test()

    assert ok(fresh_instance.anonymous().get("/api/config"))["onboarding"] is True
    assert list((fresh_instance.data_dir / "uploads").iterdir()) == []


def snapshot(instance):
    owner = instance.client()
    lists = ["/api/v1/functions/", "/api/v1/chats/all/db", "/api/v1/files/", "/api/v1/configs/export"]
    return [
        [user["email"] for user in ok(owner.get("/api/v1/users/all"))["users"]],
        [model["id"] for model in ok(owner.get("/api/models"))["data"]],
        *(ok(owner.get(path)) for path in lists),
    ]


LOOSE = {"name": "Timetable", "content": "The ferry leaves at nine."}
LEFTOVERS = {
    "setting": (lambda admin: config.change(admin.client(), "admin", ENABLE_SIGNUP=True), "restart"),
    "global filter": (lambda admin: functions.create(admin, SHOUTING, everywhere=True), "same process"),
    "dead server": (lambda admin: admin.instance.server.kill(), "restart"),
    "indexed text": (lambda admin: ok(admin.client().post(f"{retrieval.URL}/process/text", json=LOOSE)), "restart"),
    "public model": (lambda admin: models.create(admin, readers=["*"]), "same process"),
    "deleted models": (lambda admin: ok(admin.client().delete("/api/v1/models/delete/all")), "same process"),
    "chat and file": (lambda admin: (chats.create(admin), files.upload(admin)), "same process"),
}


@pytest.mark.parametrize(("leave", "way_back"), LEFTOVERS.values(), ids=LEFTOVERS)
def test_nothing_that_a_test_leaves_reaches_the_next(instance, pool, make_user, upstream, leave, way_back):
    clean, process = snapshot(instance), instance.server.process.pid
    leave(make_user("admin"))

    pool.end_test()

    assert snapshot(instance) == clean
    assert ("same process" if instance.server.process.pid == process else "restart") == way_back
    upstream.queue(reply.text("Hello"))
    assert ask(make_user().client(), "Hi", model=MODEL).content == "Hello"
    assert upstream.chat_requests()[0]["messages"][-1]["content"] == "Hi"


def test_a_download_of_the_database_does_not_spoil_later_rollbacks(instance, pool, make_user):
    clean, process = snapshot(instance), instance.server.process.pid
    instance.client().get("/api/v1/utils/db/download")

    for _ in range(3):
        chats.create(make_user())
        pool.end_test()

    assert (snapshot(instance), instance.server.process.pid) == (clean, process)


def test_preserved_settings_are_put_back_without_a_restart(instance, pool, configure):
    process = instance.server.process.pid
    configure("admin", ENABLE_SIGNUP=True)

    pool.end_test()

    assert config.read(instance.client(), "admin")["ENABLE_SIGNUP"] is False
    assert instance.server.process.pid == process


def test_only_a_few_servers_stay_up_and_a_closed_one_comes_back(instance_with, pool):
    servers = []
    for number in range(4):
        servers.append(instance_with({"WEBUI_NAME": f"Number {number}"}))
        pool.end_test()

    assert [server.is_open for server in servers] == [False, False, True, True]
    assert ok(servers[0].anonymous().get("/api/config"))["name"].startswith("Number 0")


def test_a_setting_that_a_library_reads_at_import_still_takes_effect(instance, instance_with):
    server = instance_with({"AIOHTTP_NO_EXTENSIONS": "1"})
    probe = """
    import aiohttp.helpers

    class Pipe:
        def pipe(self, body):
            return str(aiohttp.helpers.NO_EXTENSIONS)
    """

    answers = []
    for admin in actors.owner_of(instance), actors.owner_of(server):
        answers.append(ask(admin.client(), "Well?", model=functions.create(admin, probe).id).content)

    assert answers == ["False", "True"]


def test_a_start_that_fails_is_an_outcome(try_start):
    start = try_start({"VECTOR_DB": "no-such-store"})

    assert not start.started
    assert "no-such-store" in start.log


def test_a_title_request_takes_no_reply_of_a_chat(user, upstream):
    upstream.queue(reply.text("First"), reply.text("Second"))

    first = ask(user.client(), "Hi", tasks=True)
    wait_for(lambda: ok(user.client().get(first.chat_url))["title"], lambda title: title == TITLE, what="the title")

    assert (first.content, ask(user.client(), "And?", after=first).content) == ("First", "Second")
    assert [len(upstream.task_requests(task)) for task in ("title", "tags", "follow_ups")] == [1, 1, 1]


@pytest.mark.parametrize("method", ["GET", "POST", "DELETE"])
def test_a_missing_route_is_never_taken_for_an_answer(instance, method):
    with pytest.raises(MissingRoute, match=f"{method} /api/v1/no-such-thing"):
        instance.client().request(method, "/api/v1/no-such-thing")


def test_signing_in_leaves_a_client_anonymous(instance, user):
    anonymous = instance.anonymous()
    assert (
        "token" in anonymous.post("/api/v1/auths/signin", json={"email": user.email, "password": user.password}).cookies
    )

    assert anonymous.get("/api/v1/auths/").status_code == 401
