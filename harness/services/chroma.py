"""A real Chroma server. It comes with the client library that Open WebUI installs."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import httpx

from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services.startup import serving
from harness.services.store import RealStore
from harness.settings import Settings


@contextmanager
def start_chroma(scratch: Scratch, settings: Settings, *, python: Path) -> Iterator[RealStore]:
    """`python` is the target's."""
    with scratch.folder("chroma") as folder, claim_port() as port, httpx.Client(trust_env=False) as client:
        config = {"listen_address": HOST, "port": port, "persist_path": str(folder / "data"), "allow_reset": True}
        (folder / "config.yaml").write_text(json.dumps(config))
        # What the `chroma` command runs, without the second that it spends on importing the client.
        run = "import chromadb_rust_bindings as chroma; chroma.cli(['chroma', 'run', 'config.yaml'])"
        serve = partial(serving, scratch, "Chroma", [python, "-I", "-c", run], port=port, folder=folder)
        url = f"http://{HOST}:{port}"
        env = {"VECTOR_DB": "chroma", "CHROMA_HTTP_HOST": HOST, "CHROMA_HTTP_PORT": str(port)}

        def empty() -> None:
            client.post(f"{url}/api/v2/reset", headers={"Connection": "close"}, timeout=60).raise_for_status()

        with RealStore(url, env, serve, empty).running() as store:
            yield store
