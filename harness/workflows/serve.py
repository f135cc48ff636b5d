"""A standalone instance to poke at by hand."""

import signal
from contextlib import closing, suppress

from harness.client import actors
from harness.errors import HarnessError, tail
from harness.instance.instance import Instance
from harness.instance.needs import BUILT_FRONTEND
from harness.instance.run import start_run
from harness.settings import Settings
from harness.wait import wait_for
from harness.workflows.standalone import echoing_site

ADMIN = {"name": "Admin", "email": "admin@example.com", "password": "admin-password"}
USER = {"name": "User", "email": "user@example.com", "password": "user-password"}


def as_port(typed: str) -> int:
    with suppress(ValueError):
        if 0 < (port := int(typed)) < 65536:
            return port
    raise HarnessError(f"--port {typed!r:.40} is no port. Choose one from 1024 to 65535.")


def serve(settings: Settings, port: int) -> None:
    for ending in signal.SIGINT, signal.SIGTERM:
        signal.signal(ending, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        start_run(settings, [BUILT_FRONTEND], install=True, exposed="your browser has to reach it") as run,
        echoing_site(run) as site,
        # The passwords are public, so no other site in the browser may call the server.
        closing(Instance(site, {"CORS_ALLOW_ORIGIN": _origins(port)}, fresh=True, port=port)) as instance,
    ):
        print(*run.header(), sep="\n", flush=True)
        instance.sign_up_owner(ADMIN)
        actors.create(instance, **USER)
        server = instance.server
        print(f"\nOpen WebUI is at {server.base_url}, and its models echo what you say.")
        for account in ADMIN, USER:
            print(f"  {account['email']:20}{account['password']}")
        print(f"Its log is {server.log.path}. Ctrl-C stops it and deletes its data.", flush=True)
        wait_for(lambda: not server.is_running, what="the end", timeout=float("inf"), longest_pause=0.5)
        raise HarnessError(f"The server died. The end of its log:\n{tail(server.log.since(0))}")


def _origins(port: int) -> str:
    return f"http://127.0.0.1:{port};http://localhost:{port}"
