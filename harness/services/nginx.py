"""A real nginx that ends TLS in front of a server."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness.sandbox.ports import HOST, claim_port
from harness.sandbox.scratch import Scratch
from harness.services import certificates
from harness.services.programs import NGINX
from harness.services.startup import serving

# One process, since a master that runs as root would hand its workers to a user who cannot enter the folder.
_CONFIG = """
daemon off;
master_process off;
pid nginx.pid;
error_log stderr warn;
events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path fastcgi; uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    map $http_upgrade $connection_upgrade {{ default upgrade; "" close; }}
    server {{
        listen {host}:{port} ssl;
        ssl_certificate "{tls.certificate}";
        ssl_certificate_key "{tls.key}";
        client_max_body_size 20m;
        location / {{
            proxy_pass {upstream};
            proxy_http_version 1.1;
            proxy_buffering off;
            proxy_set_header Upgrade $http_upgrade;
            proxy_set_header Connection $connection_upgrade;
            proxy_set_header Host $http_host;
            proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
            proxy_set_header X-Forwarded-Proto $scheme;
        }}
    }}
}}
"""


@dataclass(frozen=True)
class Nginx:
    url: str
    tls: certificates.Certificate
    _folder: Path

    def warnings(self) -> str:
        return (self._folder / "output.log").read_text()


@contextmanager
def start_nginx(scratch: Scratch, upstream: str) -> Iterator[Nginx]:
    with scratch.folder("nginx") as folder, claim_port() as port:
        tls = certificates.issue(folder, HOST)
        (folder / "nginx.conf").write_text(_CONFIG.format(host=HOST, port=port, tls=tls, upstream=upstream))
        command: list[str | Path] = [NGINX.path(), "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
        with serving(scratch, "nginx", command, port=port, folder=folder):
            yield Nginx(f"https://{HOST}:{port}", tls, folder)
