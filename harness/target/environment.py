"""The backend's virtualenv, built from the target's own pins and shared by targets with the same ones."""

import sys
from pathlib import Path

from harness.settings import Settings
from harness.steps import run_tool, step
from harness.target import virtualenv
from harness.target.cache import cached, digest, is_complete
from harness.target.model import ADDED, EXCLUDED, Code


def backend_python(code: Code, settings: Settings) -> Path:
    """An interpreter that has the target's dependencies. The target itself comes by PYTHONPATH."""
    python = _environment(code, settings) / "bin" / "python"

    def compile_code(_: Path) -> None:
        # A syntax error is left for the boot to report.
        script = "import compileall, sys; compileall.compile_dir(sys.argv[1], quiet=2, workers=0)"
        run_tool([python, "-I", "-c", script, code.backend / "open_webui"], failure=f"{python} does not run.")

    cached(code.backend.parent / f"compiled-{sys.implementation.cache_tag}", compile_code)
    return python


def _environment(code: Code, settings: Settings) -> Path:
    pins = sorted({pin for line in code.requirements.splitlines() if (pin := line.split(" #")[0].strip())})
    pins = [pin for pin in pins if not pin.startswith("#")] + ADDED
    key = digest(*virtualenv.INTERPRETER, *pins, *EXCLUDED)
    shelf = settings.cache_dir / "environments"
    # A checkout with a release's pins takes that release's environment, frozen as it is.
    if not code.published and (built := sorted(filter(is_complete, shelf.glob(f"{key}-*/")))):
        return built[0]

    def build(entry: Path) -> None:
        (entry / "requirements.txt").write_text("\n".join(pins), encoding="utf-8")
        (entry / "excluded.txt").write_text("\n".join(EXCLUDED))
        failure = f"Cannot install the requirements of Open WebUI {code.version} ({code.description}):"
        wanted = ["-r", "requirements.txt", "--excludes", "excluded.txt"]
        wanted += ["--exclude-newer", code.published] if code.published else []
        with step(f"Installing the requirements of Open WebUI {code.version} (about 2 GB, once)"):
            virtualenv.create(entry, wanted, settings, failure=failure)

    return cached(shelf / f"{key}-{(code.published or 'open')[:10]}", build)
