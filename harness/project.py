"""Where the suites and environment descriptions are, in a checkout and in an installed wheel alike."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
SUITES = ROOT / "suites"
ENVS = ROOT / "envs"
