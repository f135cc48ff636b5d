"""Declared requirements, and the installed packages that they bring."""

import csv
import re
from collections import defaultdict
from importlib.metadata import distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from harness.target.model import EXCLUDED

# Modules that come with an excluded package, whose metadata is not here to say so. From the target's uv.lock.
_COMES_WITH = {"torch": "sentence-transformers", "datasets": "colbert-ai"}
# The changelog tells those who want an encrypted database to install this.
_BY_HAND = ["sqlcipher3-wheels"]


def pins_in(text):
    return [Requirement(pin) for line in text.splitlines() if (pin := re.sub(r"(^|\s)#.*", "", line).strip())]


class Installed:
    def __init__(self, target, python):
        self._python = python
        # What requirements.txt offers for installing by hand, as a pin in a comment.
        self.offered = _BY_HAND + re.findall(r"^#\s*([\w.-]+)==", target.code.requirements, re.MULTILINE)
        self._left_out = EXCLUDED + self.offered
        self._requires, self._owners = {}, defaultdict(set)
        for package in distributions(path=list(map(str, target.python.parent.parent.glob("lib/*/site-packages")))):
            metadata = package.metadata
            name = canonicalize_name(metadata["Name"])
            self._requires[name] = metadata.get_all("Requires-Dist", [])
            for path, *_ in csv.reader(package.read_text("RECORD").splitlines()):
                if path.endswith((".py", ".so")) and not path.startswith("."):
                    self._owners[path.partition(".")[0].removesuffix("/__init__").replace("/", ".")].add(name)

    def owners(self, dotted):
        """The packages with the file that is nearest to this name. Several share `google` and `azure`."""
        while dotted and dotted not in self._owners:
            dotted = dotted.rpartition(".")[0]
        return self._owners.get(dotted, set())

    def left_out(self, dotted):
        """The package that is left out on purpose and has this module. It goes by name, having no list of files."""
        top = dotted.partition(".")[0]
        word = f"-{canonicalize_name(_COMES_WITH.get(top, top))}-"
        return min((name for name in self._left_out if word in f"-{canonicalize_name(name)}-"), key=len, default=None)

    def is_absent_on_purpose(self, dotted):
        return bool(self.left_out(dotted)) and not self.owners(dotted)

    def brought_by(self, requirements):
        """The names of all that installing these requirements gives."""
        seen, waiting = set(), [(each, "") for each in requirements]
        while waiting:
            requirement, asked_with = waiting.pop()
            if not self._python.takes(requirement, asked_with):
                continue
            name = canonicalize_name(requirement.name)
            for extra in {"", *requirement.extras}:
                if (name, extra) not in seen:
                    seen.add((name, extra))
                    waiting += [(Requirement(each), extra) for each in self._requires.get(name, [])]
        return {name for name, _ in seen}
