"""A scripted `docker` and `podman`. It notes each call, and its containers are the harness's own programs."""

import json
import os
import signal
import socket
import sys
from functools import partial
from pathlib import Path

HERE = Path(sys.argv[0]).parent
engine, words = Path(sys.argv[0]).name, sys.argv[1:]
script = json.loads((HERE / "script.json").read_text())
with (HERE / "calls.jsonl").open("a") as calls:
    print(json.dumps([engine, *words]), file=calls)


def option(name):
    return words[words.index(name) + 1]


def serve():
    from harness.fakes.terminals.stand_in import StandIn
    from harness.sandbox.scratch import Scratch
    from harness.services.open_terminal import start_open_terminal
    from harness.settings import read_settings

    class Published(StandIn):
        def listen(self):
            host, port, _ = option("--publish").split(":")
            return socket.create_server((host, int(port)))

    orchestrator = Published(partial(start_open_terminal, Scratch(Path(os.environ["OWUI_TEST_RUN"])), read_settings()))
    orchestrator.key = os.environ["TERMINALS_API_KEY"]
    with orchestrator:
        signal.pause()


match words:
    case _ if f"{engine} {words[0]}" in script["failing"]:
        sys.exit("scripted failure")
    case ["context", "inspect", *_]:
        print(script["address"])
    case ["image", "inspect", "--", image]:
        sys.exit(image not in script["images"])
    case ["run", *_]:
        serve()
    case ["ps", *_]:
        print("ours" if option("--filter").startswith("label=") else "started-by-the-orchestrator")
    case ["network", "ls", *_]:
        print("our-network")
    case ["info"] | ["build", *_] | ["rm", *_] | ["network", "create" | "rm", *_]:
        pass
    case _:
        sys.exit(f"not scripted: {words}")
