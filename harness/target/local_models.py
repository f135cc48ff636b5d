"""The real models of `nox -s local-models`, downloaded by name into the cache."""

from pathlib import Path

from harness.errors import HarnessError
from harness.settings import Settings
from harness.steps import run_tool, step
from harness.target.cache import cached, digest, is_complete
from harness.target.model import LOCAL_MODELS

_DOWNLOAD = """
import sys, ctranslate2, huggingface_hub
embedding, reranking, whisper = sys.argv[1:]
# Open WebUI accepts only a whole snapshot.
for name in embedding, reranking:
    huggingface_hub.snapshot_download(name, cache_dir="hub")
wanted = ["*.json", "*.txt", "*.safetensors"]
source = huggingface_hub.snapshot_download(whisper, cache_dir="hub", allow_patterns=wanted)
kept = ["tokenizer.json", "preprocessor_config.json"]
ctranslate2.converters.TransformersConverter(source, copy_files=kept).convert("whisper")
"""


def download(python: Path, settings: Settings) -> None:
    """With the target's own Hugging Face client, which obeys the user's HF_* variables."""

    def build(entry: Path) -> None:
        names = [LOCAL_MODELS[role] for role in ("embedding", "reranking", "whisper")]
        failure = "Cannot get the models. If Hugging Face is out of reach, set HF_ENDPOINT to a mirror."
        with step(f"Downloading {', '.join(names)}, once"):
            run_tool([python, "-I", "-c", _DOWNLOAD, *names], failure=failure, cwd=entry)

    cached(_entry(settings), build)


def server_env(settings: Settings) -> dict[str, str | None]:
    """The settings of a server that embeds, reranks and transcribes by itself. The first two go by name."""
    if not settings.local_models or not is_complete(entry := _entry(settings)):
        raise HarnessError("This test needs the full install and its models. Run it with `nox -s local-models`.")
    return {
        "SENTENCE_TRANSFORMERS_HOME": str(entry / "hub"),
        # Without the harness's values, these are Open WebUI's own defaults.
        "RAG_EMBEDDING_ENGINE": None,
        "RAG_EMBEDDING_MODEL": None,
        "AUDIO_STT_ENGINE": None,
        "WHISPER_MODEL": str(entry / "whisper"),
        # On a busy machine, threads that spin while they wait for each other are far slower than one.
        "OMP_NUM_THREADS": "1",
    }


def _entry(settings: Settings) -> Path:
    return settings.cache_dir / "models" / digest(*LOCAL_MODELS.values())
