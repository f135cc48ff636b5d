"""The backend's virtualenv, built from the target's own pins and shared by targets with the same ones."""

from pathlib import Path

from harness.settings import Settings
from harness.steps import step
from harness.target import virtualenv
from harness.target.cache import cached, digest, is_complete
from harness.target.interpreter import server_python
from harness.target.model import ADDED, EXCLUDED, TORCH, Code

_TORCH_REMEDY = f"If PyTorch's index is out of reach, set UV_FIND_LINKS to a folder with the torch {TORCH}+cpu wheel."


def backend_python(code: Code, settings: Settings) -> Path:
    """An interpreter that has the target's dependencies. The target itself comes by PYTHONPATH."""
    python = _environment(code, settings) / "bin" / "python"
    compiled = code.backend.parent / f"compiled-{server_python(settings).cache_tag}"
    cached(compiled, lambda _: virtualenv.compile_all(python, code.backend / "open_webui"))
    return python


def _environment(code: Code, settings: Settings) -> Path:
    pins = sorted({pin for line in code.requirements.splitlines() if (pin := line.split(" #")[0].strip())})
    pins = [pin for pin in pins if not pin.startswith("#")] + ADDED
    pins += [f"torch=={TORCH}"] if settings.local_models else []
    excluded = [] if settings.local_models else EXCLUDED
    key = digest(str(server_python(settings)), *pins, *excluded)
    shelf = settings.cache_dir / "environments"
    # A checkout with a release's pins takes that release's environment, frozen as it is.
    if not code.published and (built := sorted(filter(is_complete, shelf.glob(f"{key}-*/")))):
        return built[0]

    def build(entry: Path) -> None:
        (entry / "requirements.txt").write_text("\n".join(pins), encoding="utf-8")
        (entry / "excluded.txt").write_text("\n".join(excluded))
        failure = f"Cannot install the requirements of Open WebUI {code.version} ({code.description}):"
        wanted = ["-r", "requirements.txt", "--excludes", "excluded.txt"]
        wanted += ["--exclude-newer", code.published] if code.published else []
        if settings.local_models:
            wanted += [*_cpu_torch(settings), "--exclude-newer-package", "torch=false"]
            failure = f"{_TORCH_REMEDY}\n{failure}"
        size = 3 if settings.local_models else 2
        with step(f"Installing the requirements of Open WebUI {code.version} (about {size} GB, once)"):
            virtualenv.create(entry, wanted, settings, failure=failure)

    return cached(shelf / f"{key}-{(code.published or 'open')[:10]}", build)


def _cpu_torch(settings: Settings) -> list[str]:
    """Where uv finds the CPU build. PyPI's own brings 3 GB of CUDA along."""
    wheel = f"torch-{TORCH}+cpu-cp{server_python(settings).series.replace('.', '')}-*.whl"
    # uv parts its folders by commas, and pip by spaces.
    for place in [*settings.find_links.split(","), *settings.find_links.split()]:
        if any((folder := Path(place.strip()).expanduser().resolve()).glob(wheel)):
            return ["--find-links", str(folder)]
    return ["--torch-backend", "cpu"]
