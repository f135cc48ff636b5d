import signal
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from harness.sandbox.ports import claim_port, is_listening


def invoke(project, *words, **env):
    command = [sys.executable, "-m", "harness.workflows.program", "invoke", *words]
    return subprocess.Popen(command, env=project.env | env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@pytest.mark.parametrize("flags", [[], ["--postgres", "--redis"]], ids=["sqlite", "postgres and redis"])
def test_serve_has_two_accounts_and_an_echoing_model_until_ctrl_c(project, flags):
    with claim_port() as port:
        pass
    with invoke(project, "serve", "--port", str(port), *flags, OWUI_TEST_DATABASE="", OWUI_TEST_REDIS="") as serving:
        try:
            said = "".join(iter(lambda: "" if "Ctrl-C" in (line := serving.stdout.readline()) else line, ""))
            assert ("on Postgres and Redis," if flags else "on SQLite,") in said
            web = httpx.Client(base_url=f"http://127.0.0.1:{port}/api", trust_env=False, timeout=60)

            for role in "admin", "user":
                account = {"email": f"{role}@example.com", "password": f"{role}-password"}
                assert web.post("/v1/auths/signin", json=account).json()["role"] == role
            chat = {"model": "scripted", "messages": [{"role": "user", "content": "Hello"}]}
            answer = web.post("/chat/completions", json=chat).json()

            assert answer["choices"][0]["message"]["content"] == "You said: Hello"
        finally:
            serving.send_signal(signal.SIGINT)
    assert serving.returncode == 0
    assert not is_listening(port)


def test_serve_says_so_when_its_port_is_taken(project, listener):
    serving = invoke(project, "serve", "--port", str(listener.port))

    assert f"Cannot listen on port {listener.port}" in serving.communicate()[0]
    assert serving.returncode == 2


def test_serve_refuses_a_port_that_is_no_number(project):
    serving = invoke(project, "serve", "--port", "http")

    assert serving.communicate()[0].startswith("--port 'http' is no port")
    assert serving.returncode == 2


def test_doctor_reports_everything_at_once(project):
    doctor = invoke(project, "doctor", PATH="/nowhere", OWUI_TEST_TARGET=str(project.folder), OWUI_TEST_CHROMIUM="")

    problems = [line.split()[1] for line in doctor.communicate()[0].splitlines() if line.startswith("PROBLEM")]

    off_the_path = [name for name in ("nginx", "slapd") if not Path("/usr/sbin", name).exists()]
    assert problems == ["target", "Redis", "pandoc", "Chromium", "Node", "FFmpeg", *off_the_path]
    assert doctor.returncode == 1
