"""The form in a request that a fake has recorded."""

from dataclasses import dataclass
from email.message import Message
from email.parser import BytesParser
from email.policy import HTTP
from typing import Any

from starlette.datastructures import Headers, QueryParams


@dataclass(frozen=True)
class Upload:
    filename: str
    content_type: str
    content: bytes


def parse_form(headers: Headers, body: bytes) -> dict[str, Any]:
    """A field that is given several times is a list."""
    fields: dict[str, list[Any]] = {}
    for name, value in _multipart(headers, body) if "multipart" in headers["content-type"] else _encoded(body):
        fields.setdefault(name, []).append(value)
    return {name: values if len(values) > 1 else values[0] for name, values in fields.items()}


def parts_of(headers: Headers, body: bytes) -> list[Message]:
    """The parts of any multipart body."""
    head = f"Content-Type: {headers['content-type']}\r\n\r\n".encode()
    return list(BytesParser(policy=HTTP).parsebytes(head + body).iter_parts())


def _encoded(body: bytes) -> list[tuple[str, Any]]:
    return QueryParams(body).multi_items()


def _multipart(headers: Headers, body: bytes) -> list[tuple[str, Any]]:
    fields = []
    for part in parts_of(headers, body):
        content: Any = part.get_payload(decode=True)
        filename = part.get_filename()
        value = content.decode() if filename is None else Upload(filename, part.get_content_type(), content)
        fields.append((str(part.get_param("name", header="content-disposition")), value))
    return fields
