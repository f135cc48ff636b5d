import re

import pytest

from harness import reply
from harness.chat import ask, conversation, use_tool
from harness.fakes.tools.openapi import PICTURE
from harness.services.jupyter import start_jupyter

pytestmark = pytest.mark.slow

INTERPRETER = {"features": {"code_interpreter": True}}
DRAW = f"from IPython.display import display\ndisplay({{'image/png': '{PICTURE}'}}, raw=True)\n"


@pytest.fixture
def jupyter(service):
    return service(start_jupyter)


def execute(person, code):
    return person.client().post("/api/v1/utils/code/execute", json={"code": code})


@pytest.mark.parametrize("auth", ["token", "password"])
def test_code_runs_in_a_kernel_that_is_shut_down_afterwards(user, configure, jupyter, auth):
    configure("code_execution", **jupyter.settings("CODE_EXECUTION", AUTH=auth))

    ran = execute(user, f"import sys\nprint('Hyvää')\nprint('Careful', file=sys.stderr)\n{DRAW}6 * 7")

    assert ran.json() == {"stdout": "Hyvää", "stderr": "Careful", "result": f"data:image/png;base64,{PICTURE}\n42"}
    assert jupyter.kernels() == []


def test_an_exception_is_reported_with_what_was_printed_before(user, configure, jupyter):
    configure("code_execution", **jupyter.settings("CODE_EXECUTION"))

    ran = execute(user, "print('Before')\n1 / 0\nprint('After')")

    assert ran.json()["stdout"] == "Before"
    assert "ZeroDivisionError" in ran.json()["stderr"]


def test_code_that_never_ends_is_stopped(user, configure, jupyter):
    configure("code_execution", **jupyter.settings("CODE_EXECUTION", TIMEOUT=1))

    ran = execute(user, "import time\ntime.sleep(600)")

    assert ran.json()["stderr"] == "Execution timed out."
    assert jupyter.kernels() == []


@pytest.mark.parametrize(
    "changes",
    [{"AUTH_TOKEN": "mistyped"}, {"AUTH": "password", "AUTH_PASSWORD": "mistyped"}, {"AUTH": ""}],
    ids=["token", "password", "none"],
)
def test_wrong_credentials_run_nothing(instance, user, configure, jupyter, changes):
    instance.allow_traceback("ClientResponseError", because="Jupyter refuses the credentials")
    configure("code_execution", **jupyter.settings("CODE_EXECUTION", **changes))

    ran = execute(user, "print('Ran')")

    assert ran.json()["stdout"] == ""
    assert re.match(r"Error: 40[13]", ran.json()["stderr"])


@pytest.mark.parametrize("failure", ["error", "malformed", "empty"])
def test_a_jupyter_that_is_out_of_order_is_reported(instance, user, configure, jupyter, listener, failure):
    instance.allow_traceback("init_kernel|JSONDecodeError", because="no kernel is started")
    configure("code_execution", **jupyter.settings("CODE_EXECUTION", URL=f"{listener.url}/hub"))
    listener.fail(failure, "/hub/api/kernels")

    ran = execute(user, "print('Ran')")

    assert ran.json()["stderr"].startswith("Error: ")  # What else the message holds is not asserted.


@pytest.mark.parametrize(
    ("changes", "status"),
    [({"ENABLE_CODE_EXECUTION": False}, 403), ({"CODE_EXECUTION_ENGINE": "pyodide"}, 400)],
    ids=["turned off", "runs in the browser"],
)
def test_jupyter_is_left_alone_unless_it_is_chosen(user, configure, jupyter, listener, changes, status):
    configure("code_execution", **jupyter.settings("CODE_EXECUTION", URL=listener.url) | changes)

    ran = execute(user, "print('Ran')")

    assert ran.status_code == status
    assert listener.requests() == []


def test_the_interpreter_gives_the_model_the_output_and_a_link_to_the_picture(upstream, user, configure, jupyter):
    configure("code_execution", **jupyter.settings("CODE_INTERPRETER"))

    told = use_tool(upstream, user, "execute_code", {"code": f"print(6 * 7)\n{DRAW}"}, **INTERPRETER)

    assert told["stdout"] == "42"
    link = re.fullmatch(r"!\[Output Image\]\((.+)\)", told["result"])[1]
    assert user.client().get(link).content.startswith(b"\x89PNG")


def test_the_interpreter_runs_tagged_code_for_a_model_without_tool_calls(upstream, user, configure, jupyter):
    configure("code_execution", **jupyter.settings("CODE_INTERPRETER", AUTH="password"))
    tagged = '<code_interpreter type="code" lang="python">', "print(6 * 7 * 101)", "</code_interpreter>"
    upstream.queue(reply.text(*tagged), reply.text("Worked out"))

    answer = ask(user.client(), "Work it out", params={"function_calling": "legacy"}, **INTERPRETER)

    assert answer.content == "Worked out"
    assert "4242" in conversation(upstream.chat_requests()[1])[-1][1]
