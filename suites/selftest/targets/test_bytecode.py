"""Virtualenvs share the bytecode of the files that they share, and of no others."""

import os
import subprocess
import sys
from importlib.util import cache_from_source
from pathlib import Path

from harness.target.cache import cached
from harness.target.virtualenv import borrow_bytecode, compile_all


def test_only_the_very_same_file_lends_its_bytecode(tmp_path):
    def build(entry):
        (entry / "lib").mkdir()
        (entry / "lib/kept.py").write_text("def where(): pass")
        (entry / "lib/bumped.py").write_text("VERSION = 1")
        compile_all(Path(sys.executable), entry)

    old, new = cached(tmp_path / "old", build) / "lib", tmp_path / "new/lib"
    new.mkdir(parents=True)
    (new / "kept.py").hardlink_to(old / "kept.py")
    # With the same size and time, Python itself would take the old bytecode for this file's.
    (new / "bumped.py").write_text("VERSION = 2")
    os.utime(new / "bumped.py", (0, (old / "bumped.py").stat().st_mtime))

    borrow_bytecode(new.parent, sys.implementation.cache_tag)
    compile_all(Path(sys.executable), new)

    assert Path(cache_from_source(new / "kept.py")).samefile(cache_from_source(old / "kept.py"))
    script = "import bumped, kept; print(bumped.VERSION, kept.where.__code__.co_filename)"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=new, text=True) == f"2 {new / 'kept.py'}\n"
