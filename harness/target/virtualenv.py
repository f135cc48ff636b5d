"""Making a virtualenv with uv, on the servers' Python."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from uv import find_uv_bin

from harness.settings import Settings
from harness.steps import run_tool
from harness.target.cache import is_complete
from harness.target.interpreter import server_python


def create(folder: Path, wanted: Sequence[str | Path], settings: Settings, *, failure: str) -> None:
    """`wanted` are the arguments of `uv pip install`."""
    uv, python = find_uv_bin(), server_python(settings)
    run_tool(
        [uv, "venv", "--allow-existing", "--no-project", "--python", python.path, "."], failure=failure, cwd=folder
    )
    install: list[str | Path] = [uv, "pip", "install", "--python", "bin/python", *wanted]
    run_tool(install, failure=failure, cwd=folder, env={"UV_DEFAULT_INDEX": settings.index_url})
    borrow_bytecode(folder, python.cache_tag)
    compile_all(folder / "bin" / "python", folder / "lib")


def borrow_bytecode(folder: Path, cache_tag: str) -> None:
    """Compiling is most of an install, and uv links each source file into all the virtualenvs that have it."""
    neighbours = list(filter(is_complete, folder.parent.iterdir()))
    for source in folder.glob("lib/**/*.py"):
        name = source.relative_to(folder)
        compiled = name.parent / "__pycache__" / f"{name.stem}.{cache_tag}.pyc"
        for neighbour in neighbours:
            with suppress(OSError):  # What cannot be borrowed is compiled.
                if source.samefile(neighbour / name):
                    (folder / compiled).parent.mkdir(exist_ok=True)
                    (folder / compiled).hardlink_to(neighbour / compiled)
                    break


def compile_all(python: Path, folder: Path) -> None:
    """Skips what is compiled already. A syntax error is left for the import to report."""
    script = "import compileall, sys; compileall.compile_dir(sys.argv[1], quiet=2, workers=0)"
    run_tool([python, "-I", "-c", script, folder], failure=f"{python} does not run.")
