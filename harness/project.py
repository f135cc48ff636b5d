"""Where the suites and environment descriptions are, in a checkout and in an installed wheel alike."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

IS_INSTALLED = (_PACKAGE / "bundled").is_dir()
ROOT = _PACKAGE / "bundled" if IS_INSTALLED else _PACKAGE.parent
SUITES = ROOT / "suites"
ENVS = ROOT / "envs"


def pytest_options(suite: str, here: Path) -> list[str]:
    """What runs a suite from any folder, with ids that start with its name, and writes only `here`."""
    cache = here / "reports" / ".pytest_cache"
    return ["-c", f"{SUITES}/{suite}/pyproject.toml", f"--rootdir={SUITES}", "--under-nox", f"-ocache_dir={cache}"]
