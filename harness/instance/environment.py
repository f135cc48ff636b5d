"""A server's environment, built from nothing."""

import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.fakes.models import openai
from harness.instance.inside import guard, lines
from harness.instance.run import Run
from harness.sandbox.ports import HOST, claim_port, claimed_ports
from harness.services import outside
from harness.services.programs import FFMPEG, PANDOC

INSIDE_PACKAGE = "owui_tests_inside"

# What a test passes for settings: values are written as text, and None unsets one of ours.
Overrides = Mapping[str, object]
# Settings for a server whose lines and calls do not count as covered, such as that of a sweep.
UNMEASURED: Overrides = {lines.DATA_FILE: None}


@dataclass(frozen=True)
class Surroundings:
    """The part of the environment that is the same for every server of a worker."""

    folder: Path
    process_env: dict[str, str]
    frontend: Path
    provider_url: str
    # A loopback address at which nothing listens.
    nowhere: str

    def server_env(self, folder: Path, services: Mapping[str, str]) -> dict[str, str]:
        settings = {
            "DATA_DIR": folder / "data",
            "STATIC_DIR": folder / "static",
            "FRONTEND_BUILD_DIR": self.frontend,
            "WEBUI_SECRET_KEY": secrets.token_hex(),
            "OFFLINE_MODE": "true",
            "OPENAI_API_BASE_URL": self.provider_url,
            "OPENAI_API_KEY": openai.API_KEY,
            "RAG_EMBEDDING_ENGINE": "openai",
            "RAG_EMBEDDING_MODEL": openai.EMBEDDING_MODEL,
            "RAG_OPENAI_API_BASE_URL": self.provider_url,
            "RAG_OPENAI_API_KEY": openai.API_KEY,
            # The default engine would load a local model whenever the audio settings are saved.
            "AUDIO_STT_ENGINE": "openai",
            "AUDIO_STT_OPENAI_API_BASE_URL": self.provider_url,
            "AUDIO_STT_OPENAI_API_KEY": openai.API_KEY,
            # Without an address, the server looks for the user's own Ollama.
            "ENABLE_OLLAMA_API": "false",
            "OLLAMA_BASE_URL": self.nowhere,
            guard.PORTS: " ".join(map(str, claimed_ports())),
            guard.CHECKED: folder / "checked",
        }
        return {**self.process_env, **{name: str(value) for name, value in settings.items()}, **services}


@contextmanager
def surroundings(run: Run, provider_url: str) -> Iterator[Surroundings]:
    with run.scratch.folder("servers") as folder, claim_port() as dead_port:
        for name in "home", "tmp", "path":
            (folder / name).mkdir()
        (folder / "path" / INSIDE_PACKAGE).symlink_to(Path(guard.__file__).parent)
        startup = f"from {INSIDE_PACKAGE} import guard, lines\nguard.install()\nlines.start()\n"
        (folder / "path" / "sitecustomize.py").write_text(startup)
        if run.settings.coverage:
            (folder / "path" / "coverage").symlink_to(outside.packages("coverage", run.settings) / "coverage")
        nowhere = f"http://{HOST}:{dead_port}"
        programs = [str(found.parent) for program in (PANDOC, FFMPEG) if (found := program.find())]
        env = {
            "PATH": os.pathsep.join([str(run.target.python.parent), *programs, "/usr/bin", "/bin"]),
            "HOME": str(folder / "home"),
            "TMPDIR": str(folder / "tmp"),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "PYTHONPATH": os.pathsep.join([str(folder / "path"), str(run.target.code.backend)]),
            "PYTHONUNBUFFERED": "1",
            "PYTHON_DOTENV_DISABLED": "1",
            "HF_HUB_OFFLINE": "1",
            # Cloud SDKs without credentials would ask the machine's metadata address.
            "AWS_ACCESS_KEY_ID": "scripted",
            "AWS_SECRET_ACCESS_KEY": "scripted",
            "AWS_EC2_METADATA_DISABLED": "true",
            "NO_GCE_CHECK": "true",
            "AZURE_POD_IDENTITY_AUTHORITY_HOST": nowhere,
            # Both would start threads at import, and then no fork is safe.
            "OPENBLAS_NUM_THREADS": "1",
            "JE_ARROW_MALLOC_CONF": "background_thread:false",
        }
        if not run.target.has("0.11.0"):
            # Saving a connection leaves the old list of models cached for a second. With 0 it would stay for good.
            env["MODELS_CACHE_TTL"] = "-1"
        if run.exposed:
            env |= dict.fromkeys(["http_proxy", "https_proxy", "all_proxy"], nowhere)
            env |= {"no_proxy": f"{HOST},localhost", "RES_OPTIONS": "attempts:0", guard.EXPOSED: "1"}
        frontend = run.target.code.frontend or _placeholder_frontend(run, folder / "frontend")
        yield Surroundings(folder, env, frontend, provider_url, nowhere)


def _placeholder_frontend(run: Run, folder: Path) -> Path:
    """With a page to fall back on, an unknown route is answered as it is in a release."""
    folder.mkdir()
    (folder / "index.html").write_text("<!doctype html><title>This checkout has no built frontend</title>")
    if (static := run.target.code.backend.parent / "static" / "static").is_dir():
        shutil.copytree(static, folder / "static")
    return folder
