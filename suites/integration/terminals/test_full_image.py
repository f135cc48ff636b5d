"""What only the full Open Terminal image has: a browser, a desktop with sound, and notebook kernels."""

import json

import pytest

from harness.chat import use_tool
from harness.client.terminals import connect, printed
from harness.instance.http import ok

pytestmark = pytest.mark.full_terminal


@pytest.fixture
def workshop(instance, full_open_terminal, user):
    return connect(instance, full_open_terminal, user)


def test_a_model_opens_a_page_in_the_terminals_browser(user, workshop, upstream):
    page = workshop.of(user).write("page.html", "<script>document.write(6 * 7 + ' pages')</script>")
    command = f"chromium --headless --no-sandbox --host-resolver-rules='MAP * ~NOTFOUND' --dump-dom file://{page}"

    ran = use_tool(upstream, user, "run_command", {"command": command, "wait": 50}, terminal_id=workshop.id)

    assert "42 pages" in printed(ran)


def test_a_screenshot_and_a_recording_of_the_desktop_can_be_downloaded(user, workshop):
    workshop.of(user).run("scrot screen.png; timeout -s INT 2 parecord --device=@DEFAULT_MONITOR@ sound.wav")

    screen, sound = (
        user.client().get(f"{workshop.url}/files/view?path={name}") for name in ("screen.png", "sound.wav")
    )

    assert (screen.content[:4], sound.content[:4]) == (b"\x89PNG", b"RIFF")


@pytest.mark.parametrize(("kernel", "source"), [("python3", "print(6 * 7)"), ("bash", "echo $((6 * 7))")])
def test_a_notebooks_cell_runs_on_its_kernel(user, workshop, kernel, source):
    cell = {"cell_type": "code", "source": source, "metadata": {}, "outputs": [], "execution_count": None}
    about = {"kernelspec": {"name": kernel, "display_name": kernel}}
    notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": about, "cells": [cell]}
    path = workshop.of(user).write("sums.ipynb", json.dumps(notebook))
    session = ok(user.client().post(f"{workshop.url}/notebooks", json={"path": path}))["id"]

    ran = user.client().post(f"{workshop.url}/notebooks/{session}/execute", json={"cell_index": 0})

    assert "".join(each.get("text", "") for each in ran.json()["outputs"]).strip() == "42"
