"""Send an operation as every kind of caller, and hold the answers against its row of the role table."""

import tomllib
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import httpx
from pydantic import BaseModel, TypeAdapter, model_validator

from harness.client import actors, groups
from harness.client.actors import Actor
from harness.client.belongings import Belongings
from harness.client.samples import sample_request
from harness.instance.http import MAY_BE_MISSING, ok
from harness.instance.instance import Instance
from harness.measure.routes import area_of

_REFUSALS = {401, 403}
# A thing that is someone else's may also be said not to exist, or not to have been changed.
_HIDDEN = {400, 404}
# The request did not get as far as the operation's own code.
_NO_ANSWER = {405, 422}
# Switches that take something away.
_RESTRICTIONS = {"chat.temporary_enforced", "workspace.models_hidden"}


class Row(BaseModel, extra="forbid", frozen=True):
    """docs/api-checks.md explains each field."""

    who: Literal["public", "signed-in", "verified", "owner", "admin"]
    needs: str | None = None
    since: str | None = None
    body: dict[str, Any] = {}
    query: dict[str, Any] = {}
    id: str | None = None
    settings: bool = False
    ends_session: bool = False
    answers: int | None = None
    refusal: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_word(cls, written: object) -> object:
        return {"who": written} if isinstance(written, str) else written

    def callers(self) -> tuple[list[str], list[str]]:
        """Those who are refused, and those who are admitted."""
        refused, admitted = {
            "public": ([], ["anonymous", "pending", "user"]),
            "signed-in": (["anonymous"], ["pending", "user"]),
            "verified": (["anonymous", "pending"], ["user"]),
            "owner": (["anonymous", "pending", "user", "privileged"], ["owner"]),
            "admin": (["anonymous", "pending", "user", "privileged"], []),
        }[self.who]
        if self.needs and self.who != "owner":
            refused, admitted = [*refused, *admitted], ["permitted"]
        return refused, [*admitted, "admin"]


def read_table(path: Path) -> dict[str, Row]:
    return TypeAdapter(dict[str, Row]).validate_python(tomllib.loads(path.read_text(encoding="utf-8-sig")))


@dataclass(frozen=True)
class _Answer:
    status: int
    text: str

    def __str__(self) -> str:
        return f"{self.status} {self.text!r:.120}"


class Sweep:
    """`address` goes wherever a request has to name one."""

    def __init__(self, instance: Instance, openapi: dict[str, Any], address: str) -> None:
        self._instance, self._openapi, self._address = instance, openapi, address
        self._people: dict[tuple[str, str | None], Actor] = {}
        self._belongings: dict[tuple[Actor, str], Belongings] = {}

    def faults(self, operation: str, row: Row) -> list[str]:
        refused, admitted = row.callers()
        # The refused go first, and ask for the things of the first who is admitted.
        holder = self._person(next(each for each in admitted if each not in ("anonymous", "pending")), row)
        answers = {caller: self._send(operation, row, caller, holder) for caller in refused}
        for caller in admitted:
            answers[caller] = self._send(operation, row, caller, None if caller in ("admin", "permitted") else holder)
            if not operation.startswith("GET"):
                self._belongings.clear()
            if row.ends_session:
                self._people.clear()

        faults = []
        for caller, answer in answers.items():
            if answer.status in _NO_ANSWER:
                faults.append(f"tells nothing about {caller}, so its row needs a better request: {answer}")
            elif caller in admitted:
                if answer.status in _REFUSALS and answer.status != row.answers:
                    faults.append(f"refuses {caller}: {answer}")
            elif not _is_refusal(answer, caller, row):
                faults.append(f"does not refuse {caller}: {answer}")
            elif answer == answers[admitted[0]] and answers[admitted[0]].status not in _REFUSALS - {row.answers}:
                faults.append(f"answers {caller} as it answers {admitted[0]}: {answer}")
        return [f"{operation} ({row.who}) {fault}" for fault in faults]

    def _person(self, caller: str, row: Row) -> Actor:
        key = caller, row.needs if caller == "permitted" else None
        if key not in self._people:
            person = actors.create(self._instance, caller if caller in ("pending", "admin") else "user", name=caller)
            if caller in ("privileged", "owner"):
                groups.permit(person, *self._every_permission())
            elif key[1]:
                groups.permit(person, key[1])
            self._people[key] = person
        return self._people[key]

    def _every_permission(self) -> list[str]:
        areas = ok(self._instance.client().get("/api/v1/users/default/permissions"))
        every = {f"{area}.{switch}" for area, switches in areas.items() for switch in switches}
        return sorted(every - _RESTRICTIONS)

    def _send(self, operation: str, row: Row, caller: str, holder: Actor | None) -> _Answer:
        key = holder or self._person(caller, row), area_of(operation)
        things = self._belongings.setdefault(key, Belongings(*key))

        def known(name: str) -> Any:
            if name == "id" and row.id:
                return filled(row.id)
            if name.lower().endswith(("url", "endpoint")):
                return self._address
            made_up = {"email": actors.new_email(), "fresh": f"id_{uuid.uuid4().hex}", "url_idx": "0"}
            return made_up.get(name) or things.id(name)

        def filled(value: Any) -> Any:
            if isinstance(value, dict):
                return {name: filled(each) for name, each in value.items()}
            if isinstance(value, list):
                return [filled(each) for each in value]
            return known(value[1:]) if isinstance(value, str) and value.startswith("$") else value

        body = filled(row.body)
        if row.settings:
            body = ok(self._instance.client().get(operation.split(" ")[1].removesuffix("/update"))) | body
        request = sample_request(self._openapi, operation, known, body=body, query=filled(row.query))
        with self._instance.anonymous() if caller == "anonymous" else self._person(caller, row).client() as client:
            response: httpx.Response = client.request(**request, extensions=MAY_BE_MISSING)
        # The frontend's page is what a path gets that no route takes.
        return _Answer(405 if response.content == self._instance.frontend_page else response.status_code, response.text)


def _is_refusal(answer: _Answer, caller: str, row: Row) -> bool:
    if answer.status in _REFUSALS:
        return True
    if caller in ("anonymous", "pending"):
        return False
    if row.refusal and f"{answer.status} {answer.text}".startswith(row.refusal):
        return True
    return row.who == "owner" and answer.status in _HIDDEN
