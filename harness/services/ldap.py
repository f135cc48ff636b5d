"""A real OpenLDAP server, on one port in the clear and on another with TLS."""

import base64
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.sandbox.ports import HOST, claim_port, is_listening
from harness.sandbox.scratch import Scratch
from harness.services import certificates
from harness.services.programs import SLAPD
from harness.services.startup import serving
from harness.settings import Settings
from harness.steps import run_tool
from harness.wait import wait_for

BASE = "dc=example"
APP_DN = f"cn=open-webui,{BASE}"
APP_PASSWORD = "password-of-the-application"
# The one name in its certificate.
TLS_HOST = "localhost"

# With its own schema and the built-in `ldif` database it needs no file of any distribution. That database keeps
# nothing in memory, so entries can be replaced while it runs. `bind_anon_dn` accepts a name without a password
# as anonymous, as Active Directory does. 32473 is the enterprise number for examples (RFC 5612).
_CONFIG = """
attributetype ( 0.9.2342.19200300.100.1.25 NAME 'dc' SUP name )
attributetype ( 0.9.2342.19200300.100.1.3 NAME 'mail' SUP name )
attributetype ( 1.2.840.113556.1.2.102 NAME 'memberOf' SUP distinguishedName )
objectclass ( 1.3.6.1.4.1.32473.1 NAME 'entry' STRUCTURAL MAY ( dc $ cn $ uid $ mail $ memberOf $ userPassword ) )
allow bind_anon_dn
TLSCertificateFile "{tls.certificate}"
TLSCertificateKeyFile "{tls.key}"
database ldif
suffix "{base}"
directory "{entries}"
access to attrs=userPassword by anonymous auth
access to * by dn.exact="{app}" read by anonymous auth
"""


@dataclass(frozen=True)
class Person:
    uid: str
    name: str
    password: str
    mail: str | None
    # Common names, with the escapes of a DN.
    groups: Sequence[str] = ()

    @property
    def dn(self) -> str:
        return f"uid={self.uid},{BASE}"


class Directory:
    """Only the application's account may search it."""

    def __init__(self, folder: Path, port: int, tls_port: int) -> None:
        self.port, self.tls_port, self._folder = port, tls_port, folder
        self.tls = certificates.issue(folder, TLS_HOST)
        self.config, self._entries = folder / "slapd.conf", folder / "entries"
        self.config.write_text(_CONFIG.format(tls=self.tls, base=BASE, entries=self._entries, app=APP_DN))
        self._people: dict[str, Person] = {}
        self._write()

    @property
    def env(self) -> dict[str, object]:
        """The settings with which a server signs people in here, over TLS."""
        return {
            "ENABLE_LDAP": True,
            "LDAP_SERVER_HOST": TLS_HOST,
            "LDAP_SERVER_PORT": self.tls_port,
            "LDAP_CA_CERT_FILE": self.tls.authority,
            "LDAP_APP_DN": APP_DN,
            "LDAP_APP_PASSWORD": APP_PASSWORD,
            "LDAP_SEARCH_BASE": BASE,
            "DEFAULT_USER_ROLE": "user",
        }

    def add(self, uid: str | None = None, *, has_mail: bool = True, groups: Sequence[str] = ()) -> Person:
        """A new person, or a new entry for the one with that `uid`."""
        uid = uid or f"p{secrets.token_hex(5)}"
        mail = f"{uid}@example.com" if has_mail else None
        self._people[uid] = Person(uid, f"Person {uid}", f"password of {uid}", mail, groups)
        self._write()
        return self._people[uid]

    def log(self) -> str:
        """Every bind and search so far."""
        return (self._folder / "output.log").read_text()

    def _write(self) -> None:
        entries = [_ldif(BASE, dc=["example"]), _ldif(APP_DN, cn=["open-webui"], userPassword=[APP_PASSWORD])]
        for each in self._people.values():
            mail, groups = [each.mail] if each.mail else [], [f"cn={group},{BASE}" for group in each.groups]
            entries.append(
                _ldif(each.dn, uid=[each.uid], cn=[each.name], userPassword=[each.password], mail=mail, memberOf=groups)
            )
        (source := self._folder / "entries.ldif").write_text("\n".join(entries))
        shutil.rmtree(self._entries, ignore_errors=True)
        self._entries.mkdir()
        run_tool([SLAPD.path(), "-T", "add", "-f", self.config, "-l", source], failure="slapd refused its entries:")


def _ldif(dn: str, **attributes: Sequence[str]) -> str:
    fields = {"dn": [dn], "objectClass": ["entry"], **attributes}
    return "".join(
        f"{name}:: {base64.b64encode(value.encode()).decode()}\n" for name, values in fields.items() for value in values
    )


@contextmanager
def start_ldap(scratch: Scratch, settings: Settings) -> Iterator[Directory]:
    with scratch.folder("ldap") as folder, claim_port() as port, claim_port() as tls_port:
        directory = Directory(folder, port, tls_port)
        addresses = f"ldap://{HOST}:{port} ldaps://{HOST}:{tls_port}"
        command: list[str | Path] = [SLAPD.path(), "-d", "stats", "-f", directory.config, "-h", addresses]
        with serving(scratch, "slapd", command, port=port, folder=folder):
            wait_for(lambda: is_listening(tls_port), what="slapd's TLS port", error=OSError)
            yield directory
