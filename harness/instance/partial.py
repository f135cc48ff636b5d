"""A smaller install, without a second one: the server sees a folder of links in place of its site-packages."""

import csv
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from importlib.metadata import Distribution, distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.errors import SetupError
from harness.instance.site import Site
from harness.target.interpreter import server_python

# This comes before the harness's own sitecustomize, and so has to run it.
_STARTUP = """\
import runpy, sys
sys.path[sys.path.index({real!r})] = {links!r}
runpy.run_path({harness!r})
"""


class Install:
    def __init__(self, site: Site) -> None:
        self._site, self._python = site, server_python(site.run.settings)
        self._packages = next(site.run.target.python.parent.parent.glob("lib/python*/site-packages"))
        found = distributions(path=[str(self._packages)])
        self.distributions: dict[str, Distribution] = {canonicalize_name(each.name): each for each in found}

    def needed_by(self, requirements: str) -> set[str]:
        """The distributions that a requirements file would bring."""
        lines = (line.partition("#")[0].strip() for line in requirements.splitlines())
        todo = [(Requirement(line), "") for line in lines if line]
        seen: set[tuple[str, str]] = set()
        while todo:
            wanted, extra_of_parent = todo.pop()
            if not self._python.takes(wanted, extra_of_parent):
                continue
            if (name := canonicalize_name(wanted.name)) not in self.distributions:
                raise SetupError(f"{wanted} is required, but the target's full install does not have it.")
            for extra in {"", *wanted.extras}:
                if (name, extra) not in seen:
                    seen.add((name, extra))
                    todo += [(Requirement(each), extra) for each in self.distributions[name].requires or []]
        return {name for name, _ in seen}

    @contextmanager
    def only(self, names: Collection[str]) -> Iterator[dict[str, str]]:
        """The settings of a server that has these distributions, and can neither import nor find any other."""
        search_path = self._site.around.process_env["PYTHONPATH"]
        with self._site.run.scratch.folder("install") as folder:
            links, startup = folder / "site-packages", folder / "startup"
            _link(self._packages, links, "", self._paths(names), self._paths(self.distributions.keys() - names))
            startup.mkdir()
            harness = str(Path(search_path.split(os.pathsep)[0], "sitecustomize.py"))
            script = _STARTUP.format(real=str(self._packages), links=str(links), harness=harness)
            (startup / "sitecustomize.py").write_text(script)
            yield {"PYTHONPATH": os.pathsep.join([str(startup), search_path])}

    def _paths(self, names: Collection[str]) -> set[str]:
        """The files of these distributions, and the folders above those."""
        paths = set()
        for name in names:
            for path, *_ in csv.reader((self.distributions[name].read_text("RECORD") or "").splitlines()):
                while path and path not in paths:
                    paths.add(path)
                    path = path.rpartition("/")[0]
        return paths


def _link(source: Path, links: Path, prefix: str, kept: set[str], hidden: set[str]) -> None:
    """A folder that both sides have files in, such as `google`, is linked piece by piece."""
    links.mkdir()
    for child in source.iterdir():
        path = prefix + child.name
        if path in kept and path in hidden and child.is_dir():
            _link(child, links / child.name, f"{path}/", kept, hidden)
        elif path in kept or path not in hidden:
            (links / child.name).symlink_to(child)
