"""The terminal pane's shell, over its WebSocket."""

import pytest

from harness.client import chats
from harness.client.terminals import Shell, connect
from harness.instance.http import ok
from harness.wait import wait_for

# Open Terminal's pinned release gives a shell only to its owner, whom earlier releases of Open WebUI do not name.
pytestmark = pytest.mark.since("0.11.4")


def test_what_is_typed_runs_in_the_chats_folder(user, workshop, open_terminal):
    mine = workshop.of(user, chats.create(user).id)
    mine.write("project/plan.txt", "Step one")
    ok(mine.request("POST", "/files/cwd", json={"path": "project"}))
    shell = mine.shell()

    shell.enter("echo $((6 * 7)) > answer; echo wrote $(cat answer)")

    shell.wait_for("wrote 42")
    assert (open_terminal.home / "project/answer").read_text() == "42\n"


def test_the_shell_follows_the_size_of_the_pane(user, workshop):
    shell = workshop.of(user).shell()

    shell.send({"type": "resize", "cols": 123, "rows": 45})
    shell.enter("stty size")

    shell.wait_for("45 123")


def test_leaving_the_shell_closes_its_socket(user, workshop):
    shell = workshop.of(user).shell()

    shell.enter("exit")

    assert shell.wait_until_closed() == 1000


def test_closing_the_pane_ends_the_shell(user, workshop):
    shell, listed = workshop.of(user).shell(), f"{workshop.url}/api/terminals"
    shell.enter("echo $((6 * 7))th")
    shell.wait_for("42th")
    assert len(ok(user.client().get(listed))) == 1

    shell.close()

    wait_for(lambda: ok(user.client().get(listed)), lambda shells: shells == [], what="the shell to end")


@pytest.mark.parametrize("case", ["wrong token", "no sign-in", "pending account", "empty token"])
def test_a_shell_needs_a_valid_session(user, make_user, workshop, open_terminal, case):
    greeting = {
        "wrong token": {"type": "auth", "token": open_terminal.key},
        "no sign-in": {"type": "resize", "token": user.token},
        "pending account": {"type": "auth", "token": make_user("pending").token},
        "empty token": {"type": "auth", "token": ""},
    }[case]

    shell = Shell(workshop.of(user), workshop.of(user).new_shell(), greeting=greeting)

    assert shell.wait_until_closed() == 4001


def test_nobody_can_join_another_persons_shell(instance, user, make_user, open_terminal):
    bob = make_user()
    shared = connect(instance, open_terminal, user, bob)
    session = shared.of(user).new_shell()

    Shell(shared.of(bob), session).wait_until_closed()

    own = Shell(shared.of(user), session)
    own.enter("echo still $((6 * 7))")
    own.wait_for("still 42")


@pytest.mark.slow
def test_an_open_shell_ends_when_its_grant_is_withdrawn(user, workshop):
    shell = workshop.of(user).shell()
    shell.enter("echo in $((6 * 7))")
    shell.wait_for("in 42")

    workshop.change(config={"access_grants": []})

    # The server looks every ten seconds, and has no setting for that.
    assert shell.wait_until_closed(timeout=40) == 4003
