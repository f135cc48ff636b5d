"""Names for a server, from a hosts file and a DNS server that only it sees."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import harness
from harness.fakes.network import private_etc
from harness.fakes.network.dns import DnsServer
from harness.sandbox.ports import HOST

IPV6_ONLY = "six.owui.test"
# Only aiodns finds this one.
IN_DNS_ONLY = "dns.owui.test"
UNKNOWN = "unknown.owui.test"

# c-ares joins lines that share an address or a name. With `localhost` first, every name would get 127.0.0.1.
_HOSTS = f"::1 {IPV6_ONLY}\n{HOST} localhost\n::1 localhost\n"
# glibc can ask only port 53, which a worker that is not root cannot have. So it stops at the hosts file, while
# c-ares ignores the brackets and goes on to our port.
_ORDER = "passwd: files\ngroup: files\nhosts: files [NOTFOUND=return UNAVAIL=return] dns\n"
_STARTUP = """\
import runpy, sys
sys.path.append({root!r})
from {module} import enter
sys.path.pop()
enter({etc!r})
for hidden in {hidden!r}:
    runpy.run_path(hidden)
"""


@dataclass(frozen=True)
class Names:
    # What a server has to be started with.
    env: dict[str, str]
    # The name in each question to the DNS server.
    asked: list[str]

    def obstacle(self, python: Path) -> str | None:
        """Why a process cannot have these names on this machine, if it cannot."""
        tried = subprocess.run([python, "-c", ""], env=self.env, capture_output=True, text=True)
        return f"a process {tried.stdout.strip()}" if tried.returncode else None


@contextmanager
def own_names(folder: Path, python_path: list[str]) -> Iterator[Names]:
    """`python_path` is what the server has otherwise. A `sitecustomize` in it still runs."""
    with DnsServer([IN_DNS_ONLY]) as dns:
        (etc := folder / "etc").mkdir()
        (etc / "hosts").write_text(_HOSTS)
        (etc / "nsswitch.conf").write_text(_ORDER)
        (etc / "resolv.conf").write_text(f"nameserver {HOST}:{dns.port}\nsearch owui.test\n")
        hidden = [str(file) for each in python_path if (file := Path(each, "sitecustomize.py")).exists()]
        root = str(Path(harness.__file__).parents[1])
        startup = _STARTUP.format(root=root, module=private_etc.__name__, etc=str(etc), hidden=hidden)
        (folder / "sitecustomize.py").write_text(startup)
        yield Names({"PYTHONPATH": os.pathsep.join([str(folder), *python_path])}, dns.asked)
