"""The last step of a build: start the image's program as a container would, and use it. Standard library only."""

import json
import os
import secrets
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from typing import Any

# A command, and what it has to print.
SLIM = {'touch written && echo "$(id -un) wrote in $PWD"': "user wrote in /home/user"}
FULL = {
    "xdotool getdisplaygeometry": "1280 800",
    "pactl list short sinks": "speakers",
    "scrot screen.png && head -c 4 screen.png | tail -c 3": "PNG",
    "timeout -s INT 2 parecord --device=@DEFAULT_MONITOR@ sound.wav; head -c 4 sound.wav": "RIFF",
    "chromium --headless --no-sandbox --host-resolver-rules='MAP * ~NOTFOUND' --dump-dom "
    "'data:text/html,<script>document.write(6 * 7 + \" pages\")</script>'": "42 pages",
    "echo 'print(6 * 7, \"cells\")' > cell && jupyter run --kernel python3 cell": "42 cells",
    "echo 'echo $((6 * 7)) cells' > cell && jupyter run --kernel bash cell": "42 cells",
}


def check(program: subprocess.Popen[bytes], port: int, key: str, commands: dict[str, str]) -> None:
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def call(path: str, body: object = None) -> Any:
        headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        data = json.dumps(body).encode() if body else None
        request = urllib.request.Request(f"http://127.0.0.1:{port}{path}", data, headers)
        return json.load(direct.open(request, timeout=300))

    deadline, health = time.monotonic() + 180, None
    while health != {"status": "ok"}:
        if program.poll() is not None or time.monotonic() > deadline:
            sys.exit("Open Terminal did not become healthy.")
        try:
            health = call("/health")
        except OSError:
            time.sleep(0.2)
    for command, wanted in commands.items():
        result = call("/execute?wait=240", {"command": command})
        if wanted not in "".join(part["data"] for part in result["output"]):
            sys.exit(f"Open Terminal should have printed {wanted!r}: {result}")
        print(f"checked: {command}", flush=True)


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port, key = free.getsockname()[1], secrets.token_hex()
    # Some builders share the machine's network, so this shell stays on loopback and behind a key.
    command = ["sh", "/opt/image/start.sh", "run", "--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, env={**os.environ, "OPEN_TERMINAL_API_KEY": key}, process_group=0) as program:
        try:
            check(program, port, key, SLIM | FULL if "--full" in sys.argv else SLIM)
        finally:
            if program.poll() is None:
                os.killpg(program.pid, signal.SIGKILL)


if __name__ == "__main__":
    main()
