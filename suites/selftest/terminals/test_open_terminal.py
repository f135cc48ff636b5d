"""The real Open Terminal and the stand-in orchestrator. The suites' own tests show that Open WebUI accepts them."""

import os
from functools import partial

import httpx
import psutil
import pytest

from harness.client.terminals import printed
from harness.fakes.terminals.stand_in import StandIn
from harness.services.open_terminal import Endpoint, start_open_terminal
from harness.wait import wait_for


def start_stand_in(scratch, settings):
    return StandIn(partial(start_open_terminal, scratch, settings))


@pytest.fixture
def stand_in(service):
    """Not `terminals`, which may be the real one: these tests refresh every terminal that there is."""
    orchestrator = service(start_stand_in)
    orchestrator.reset()
    return orchestrator


def run(client, command, prefix="", **headers):
    return printed(client.post(f"{prefix}/execute?wait=50", json={"command": command}, headers=headers).json())


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_terminal_is_on_loopback_behind_a_key_and_knows_nothing_of_ours(open_terminal, this_run):
    listening = [each.laddr.ip for each in psutil.Process(open_terminal.pid).net_connections() if not each.raddr]

    assert listening == ["127.0.0.1"]
    assert httpx.get(f"{open_terminal.url}/files/list", trust_env=False).status_code == 401
    assert open_terminal.home.is_relative_to(this_run.scratch.root)
    with open_terminal.client() as client:
        assert "PYTEST_VERSION" in os.environ
        assert run(client, "echo $HOME $PWD $PYTEST_VERSION") == f"{open_terminal.home} {open_terminal.home}"


def test_a_wipe_ends_what_went_into_the_background_and_follows_no_link(open_terminal, tmp_path):
    (tmp_path / "kept").touch()
    with open_terminal.client() as client:
        command = f"ln -s '{tmp_path}' link; trap '' HUP; sleep 600 </dev/null >/dev/null 2>&1 & echo $!"
        background = psutil.Process(int(run(client, command)))
        assert not has_ended(background)

        open_terminal.wipe()

        wait_for(lambda: has_ended(background), what="the command to end")
        assert run(client, "ls -A; echo empty") == "empty"
    assert (tmp_path / "kept").exists()


def test_the_stand_in_keeps_owners_apart_and_forgets_them_at_a_reset(stand_in):
    ada, in_chat = {"X-User-Id": "ada"}, {"X-User-Id": "ada", "X-Terminal-Context-Id": "chat:1"}
    with Endpoint(stand_in.url, stand_in.key).client() as client:
        client.put("/api/v1/policies/lab", json={})
        run(client, "touch mine", **ada)

        assert run(client, "ls", **ada) == "mine"
        assert (run(client, "ls", **in_chat), run(client, "ls", "/p/lab", **ada)) == ("", "")
        stand_in.reset()
        assert run(client, "ls", **ada) == ""
        assert client.get("/p/lab/files/cwd", headers=ada).status_code == 404


def test_the_stand_in_refreshes_only_idle_terminals_unless_told_otherwise(stand_in):
    with Endpoint(stand_in.url, stand_in.key).client() as client:
        for policy, minutes in ("patient", 30), ("hasty", 0):
            client.put(f"/api/v1/policies/{policy}", json={"idle_timeout_minutes": minutes})
            client.get(f"/p/{policy}/files/cwd", headers={"X-User-Id": "ada"})

        assert client.post("/api/v1/terminals/refresh", json={}).json() == {"refreshed": 1}
        assert client.post("/api/v1/terminals/refresh", json={"only_idle": False}).json() == {"refreshed": 2}


def test_the_stand_in_wants_its_key_and_a_user_and_reports_what_it_does_not_know(stand_in):
    with Endpoint(stand_in.url, stand_in.key).client() as client:
        assert client.get("/api/v1/policies", headers={"Authorization": "Bearer wrong"}).status_code == 401
        assert client.get("/files/cwd").status_code == 400
        assert stand_in.problems() == []

        client.put("/api/v1/policies/lab", json={"colour": "red"})

    assert "colour" in stand_in.problems()[0]
