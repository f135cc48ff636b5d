"""Global settings, read and written a section at a time through the routes that the admin pages use."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from harness.errors import SetupError
from harness.instance.http import Client, ok


@dataclass(frozen=True)
class Section:
    read: str
    write: str | None = None  # The same as `read`, if left out.
    # From what is read to what has to be written.
    form: Callable[[Any], Any] = lambda values: values


SECTIONS = {
    "admin": Section("/api/v1/auths/admin/config"),
    "audio": Section("/api/v1/audio/config", "/api/v1/audio/config/update"),
    "banners": Section("/api/v1/configs/banners", form=lambda banners: {"banners": banners}),
    "chats": Section("/api/v1/chats/config"),
    "code_execution": Section("/api/v1/configs/code_execution"),
    "connections": Section("/api/v1/configs/connections"),
    "embedding": Section("/api/v1/retrieval/embedding", "/api/v1/retrieval/embedding/update"),
    "evaluations": Section("/api/v1/evaluations/config"),
    "images": Section("/api/v1/images/config", "/api/v1/images/config/update"),
    "ldap": Section("/api/v1/auths/admin/config/ldap", form=lambda values: {"enable_ldap": values["ENABLE_LDAP"]}),
    "ldap_server": Section("/api/v1/auths/admin/config/ldap/server"),
    "models": Section("/api/v1/configs/models"),
    "oauth": Section("/api/v1/auths/admin/config/oauth"),
    "ollama": Section("/ollama/config", "/ollama/config/update"),
    "openai": Section("/openai/config", "/openai/config/update"),
    "permissions": Section("/api/v1/users/default/permissions"),
    "retrieval": Section("/api/v1/retrieval/config", "/api/v1/retrieval/config/update"),
    "subagents": Section("/api/v1/configs/subagents"),
    "tasks": Section("/api/v1/tasks/config", "/api/v1/tasks/config/update"),
    "terminal_servers": Section("/api/v1/configs/terminal_servers"),
    "tool_servers": Section("/api/v1/configs/tool_servers"),
}


def _section(name: str) -> Section:
    if name not in SECTIONS:
        raise SetupError(f"There is no section {name!r} of the settings. Choose from {', '.join(SECTIONS)}.")
    return SECTIONS[name]


def read(admin: Client, name: str) -> Any:
    return ok(admin.get(_section(name).read))


def write(admin: Client, name: str, values: Any) -> None:
    section = _section(name)
    ok(admin.post(section.write or section.read, json=section.form(values)))


def change(admin: Client, name: str, **changes: Any) -> None:
    """Change some settings of a section, and keep the rest. A nested group changes one level down."""
    values = read(admin, name)
    if unknown := changes.keys() - values.keys():
        raise SetupError(f"The section {name!r} has no setting {', '.join(sorted(unknown))}")
    for key, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(values[key], Mapping)
        values[key] = {**values[key], **value} if nested else value
    write(admin, name, values)


@contextmanager
def preserved(admin: Client, name: str) -> Iterator[None]:
    before = read(admin, name)
    yield
    write(admin, name, before)
