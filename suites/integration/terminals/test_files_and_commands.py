"""What the file browser and the terminal pane do in a real Open Terminal."""

import io
import random
import zipfile

import pytest

from harness.client import chats
from harness.client.terminals import connect, printed
from harness.instance.http import ok
from harness.wait import wait_for


def test_a_command_gives_its_output_and_exit_code(user, workshop, open_terminal):
    command = "echo grüß dich | tee greeting; exit 3"

    ran = user.client().post(f"{workshop.url}/execute?wait=50", json={"command": command})

    assert (printed(ran.json()), ran.json()["exit_code"]) == ("grüß dich", 3)
    assert (open_terminal.home / "greeting").read_bytes() == "grüß dich\n".encode()


def test_a_running_command_takes_input_and_can_be_ended(user, workshop):
    client, command = user.client(), 'read name; echo "Hello $name"; exec cat'
    running = f"{workshop.url}/execute/{ok(client.post(f'{workshop.url}/execute', json={'command': command}))['id']}"

    client.post(f"{running}/input", json={"input": "Ada\n"})
    wait_for(lambda: printed(ok(client.get(f"{running}/status?offset=0"))), lambda out: "Hello Ada" in out, what="it")
    assert [each["status"] for each in ok(client.get(f"{workshop.url}/execute"))] == ["running"]
    ended = client.delete(running)

    assert ended.json() == {"status": "killed"}
    assert ok(client.get(f"{running}/status"))["status"] != "running"


def test_people_who_share_a_terminal_see_only_their_own_commands(instance, user, make_user, open_terminal):
    bob = make_user()
    shared = connect(instance, open_terminal, user, bob)
    shared.of(user).run("echo mine")

    assert [each["command"] for each in user.client().get(f"{shared.url}/execute").json()] == ["echo mine"]
    assert bob.client().get(f"{shared.url}/execute").json() == []


@pytest.mark.parametrize("name", ["notes.txt", "a b & c+d #1?.txt", "отчёт.txt", "100%25.txt"])
def test_a_file_is_written_read_and_deleted_whatever_its_name(user, workshop, open_terminal, name):
    client = user.client()

    client.post(f"{workshop.url}/files/write", json={"path": name, "content": "Buy milk"})

    assert (open_terminal.home / name).read_text() == "Buy milk"
    assert client.get(f"{workshop.url}/files/read", params={"path": name}).json()["content"] == "Buy milk"
    assert client.delete(f"{workshop.url}/files/delete", params={"path": name}).status_code == 200
    assert list(open_terminal.home.iterdir()) == []


@pytest.mark.parametrize(("name", "kind"), [("data.bin", "application/octet-stream"), ("song.mp3", "audio/mpeg")])
def test_an_upload_comes_back_byte_for_byte(user, workshop, open_terminal, name, kind):
    content = random.Random(1).randbytes(3_000_000)

    uploaded = user.client().post(f"{workshop.url}/files/upload?directory=inbox", files={"file": (name, content)})

    assert (open_terminal.home / "inbox" / name).read_bytes() == content
    downloaded = user.client().get(f"{workshop.url}/files/view", params={"path": uploaded.json()["path"]})
    assert (downloaded.headers["content-type"], downloaded.content) == (kind, content)


def test_a_folder_is_downloaded_as_a_zip(user, workshop):
    workshop.of(user).write("report/summary.txt", "All well")

    archive = user.client().post(f"{workshop.url}/files/archive", json={"paths": ["report"]})

    assert zipfile.ZipFile(io.BytesIO(archive.content)).read("report/summary.txt") == b"All well"
    assert "report.zip" in archive.headers["content-disposition"]


def test_the_terminals_own_refusals_reach_the_user(user, workshop):
    assert user.client().get(f"{workshop.url}/files/read?path=missing").json() == {"detail": "File not found"}

    workshop.change(key="mistyped")

    assert user.client().get(f"{workshop.url}/files/list").status_code == 401


def test_each_chat_has_its_own_working_folder(user, workshop):
    first, second = (workshop.of(user, chats.create(user).id) for _ in range(2))
    first.write("project/plan.txt", "Step one")

    moved = first.request("POST", "/files/cwd", json={"path": "project"})

    assert moved.status_code == 200
    assert (first.run("ls"), second.run("ls")) == ("plan.txt", "project")
