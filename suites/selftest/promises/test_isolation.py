"""It cannot touch anything real."""

import os
import select
import socket
import sys

import pytest

WORK = """
from harness import reply
from harness.chat import ask
from harness.client import files

def test_work(user, upstream):
    upstream.queue(reply.text("Done"))
    assert ask(user.client(), "Go", files=[files.upload(user).attachment]).content == "Done"
"""
# The server is told to call an address by a function of its admin's, which reports what happened.
CALL = '''
import os
from harness.chat import ask
from harness.client import functions

def attempt(admin, code):
    source = f"""
    import socket, requests
    class Pipe:
        def pipe(self, body):
            try:
                {code}
                return "reached"
            except OSError as error:
                return f"stopped: {{error}}"
    """
    return ask(admin.client(), "Go", model=functions.create(admin, source).id).content

def test_loopback(admin, upstream):
    assert attempt(admin, f"socket.create_connection(('127.0.0.1', {upstream.port}))") == "reached"
    assert attempt(admin, f"socket.create_connection(('127.0.0.1', {os.environ['DECOY']}))").startswith("stopped")

def test_names(admin):
    assert "allows only loopback" in attempt(admin, "socket.getaddrinfo('decoy.invalid', 80)")
    assert "ProxyError" in attempt(admin, "requests.get('http://decoy.invalid')")
'''
# Runs a command where the kernel grants no further network namespace.
WITHOUT_NAMESPACES = """
import os, sys
from pathlib import Path
from harness.sandbox import kernel
kernel.unshare(kernel.CLONE_NEWUSER)
Path("/proc/sys/user/max_net_namespaces").write_text("0")
os.execv(sys.argv[1], sys.argv[1:])
"""
MODES = pytest.mark.parametrize("preload", ["1", "0"], ids=["forked", "plain"])


@pytest.fixture
def decoy():
    """A service on what an inner run takes for the machine's own loopback."""
    with socket.create_server(("127.0.0.1", 0)) as listening:
        yield listening


def was_called(decoy):
    return bool(select.select([decoy], [], [], 0)[0])


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


@MODES
def test_no_decoy_and_no_file_of_the_target_is_touched(project, checkout, tmp_path, decoy, preload):
    real = tmp_path / "real"
    real.mkdir()
    (real / "webui.db").write_text("precious")
    address = f"127.0.0.1:{decoy.getsockname()[1]}"
    decoys = {"DATABASE_URL": f"sqlite:///{real}/webui.db", "REDIS_URL": f"redis://{address}", "DATA_DIR": real}
    decoys |= {"STATIC_DIR": real, "WEBSOCKET_REDIS_URL": f"redis://{address}", "http_proxy": f"http://{address}"}
    for folder in checkout, checkout / "backend", project.folder:
        (folder / ".env").write_text("".join(f'{name}="{value}"\n' for name, value in decoys.items()))
    before = contents(real), contents(checkout)

    run = project.write(WORK).run(env={**decoys, "OWUI_TEST_TARGET": checkout, "OWUI_TEST_PRELOAD": preload})

    assert run.status == 0, run.output
    assert (contents(real), contents(checkout)) == before
    assert not was_called(decoy)


@MODES
def test_a_target_that_insists_on_its_own_database_is_stopped_first(project, checkout, tmp_path, preload):
    env = checkout / "backend/open_webui/env.py"
    env.write_text(f"{env.read_text()}\nDATABASE_URL = 'sqlite:///{tmp_path}/real.db'\n")

    run = project.write(WORK).run(env={"OWUI_TEST_TARGET": checkout, "OWUI_TEST_PRELOAD": preload})

    assert f"its DATABASE_URL is sqlite:///{tmp_path}/real.db, which this run did not make" in run.output
    assert run.status not in (0, 1)
    assert not (tmp_path / "real.db").exists()


@MODES
def test_a_server_cannot_reach_the_machines_own_loopback(project, decoy, preload):
    run = project.write(CALL).run("-k", "loopback", env={"DECOY": decoy.getsockname()[1], "OWUI_TEST_PRELOAD": preload})

    assert run.status == 0, run.output
    assert not was_called(decoy)
    socket.create_connection(decoy.getsockname()).close()
    assert was_called(decoy)


def test_without_a_namespace_the_header_says_so_and_names_lead_nowhere(project):
    env = {"OWUI_TEST_DATABASE": None, "PYTHONPATH": os.environ.get("PYTHONPATH")}

    run = project.write(CALL).run("-k", "names", env=env, through=[sys.executable, "-c", WITHOUT_NAMESPACES])

    assert run.status == 0, run.output
    assert "network: NO NAMESPACE, since the kernel refused one" in run.output
