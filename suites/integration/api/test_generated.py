"""Requests that schemathesis makes up from the API's description cause no server error. See docs/api-checks.md."""

import json
import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis.internal.conjecture import providers

from harness.client import actors
from harness.client.belongings import Belongings
from harness.client.roles import read_table
from harness.instance.environment import UNMEASURED
from harness.instance.http import MAY_BE_MISSING, ok
from harness.instance.log import tracebacks
from harness.measure.routes import area_of, operations
from harness.plugin.markers import not_applicable
from harness.project import SUITES

EXAMPLES = 5
# These areas store and find things. The others call out, run code, or are about settings and sessions.
AREAS = [
    "analytics",
    "calendars",
    "channels",
    "chats",
    "evaluations",
    "files",
    "folders",
    "groups",
    "knowledge",
    "memories",
    "models",
    "notes",
    "prompts",
    "search",
    "skills",
    "users",
]
# Their exceptions: these fetch an address or ask a model.
LEFT_OUT = re.compile(r"/external/|/load/url|/compact|/resolve")
# Only operations that have a row: nobody has read what a new one does with what it is sent.
CHOSEN = {
    operation
    for operation, row in read_table(SUITES / "integration" / "security" / "roles.toml").items()
    if not (row.settings or row.ends_session or LEFT_OUT.search(operation))
}
# The server errors of the pinned release: what is wrong, and a pattern that finds that error and no other.
KNOWN = {
    "GET /api/v1/chats/list/user/{user_id}": (
        "an unknown column to order by is not refused",
        r"type object 'Chat' has no attribute",
    ),
    "GET /api/v1/chats/search": (
        "a search for no text fails as soon as there is a chat",
        r"'ChatTitleIdResponse' object has no attribute 'chat'",
    ),
    "POST /api/v1/calendars/events/{event_id}/update": (
        "a null title, and an attendee without an id, are not refused",
        r"calendar_event\.title|column \"title\" of relation|KeyError: 'user_id'",
    ),
    "POST /api/v1/calendars/{calendar_id}/update": (
        "the form allows null for name, data and meta, and the update cannot take it",
        r"calendar\.name|column \"name\" of relation|'NoneType' object is not a mapping",
    ),
    "POST /api/v1/notes/{id}/update": (
        "a null title is stored, and then the note cannot be loaded",
        r"validation error for NoteModel\s+title",
    ),
}


@pytest.fixture
def server(instance_with, monkeypatch):
    # Hypothesis would mix in literals from whichever modules this worker has imported, and has no setting for it.
    monkeypatch.setattr(providers, "_get_local_constants", providers.Constants)
    server = instance_with(UNMEASURED | {"ENABLE_CHANNELS": True})
    server.allow_traceback("", because="what counts here is the status, and many refusals are logged with one")
    return server


@pytest.fixture
def description(server):
    def narrowed(schema):
        # SQLite and Postgres differ on a negative offset, and on how large a number may be.
        if schema.get("type") == "integer" and "enum" not in schema and "const" not in schema:
            lowest = schema.get("minimum", 1)
            return schema | {"minimum": lowest, "maximum": schema.get("maximum", lowest + 100)}
        # Fields that the server does not know would use up the few examples.
        return {"additionalProperties": False} | schema if "properties" in schema and "type" in schema else schema

    return json.loads(json.dumps(ok(server.anonymous().get("/openapi.json"))), object_hook=narrowed)


def load(description):
    schema = schemathesis.openapi.from_dict(description)
    # Postgres cannot store a NUL.
    schema.config.generation.update(allow_x00=False, allow_extra_parameters=False, with_security_parameters=False)
    return schema


def made_up_cases(operation):
    cases = {}

    @seed(0)
    @settings(
        max_examples=EXAMPLES, phases=[Phase.generate], database=None, deadline=None, suppress_health_check=HealthCheck
    )
    @given(operation.as_strategy())
    def collect(case):
        cases[repr((case.query, case.body))] = case

    collect()
    return cases.values()


def takes_input(description, operation):
    method, path = operation.split(" ")
    described = description["paths"][path][method.lower()]
    return "requestBody" in described or any(each["in"] == "query" for each in described.get("parameters", []))


def server_errors(admin, schema, operation):
    """Each error with its request and its traceback. The ids in a request are those of things that exist."""
    method, path = operation.split(" ")
    server, things, errors = admin.instance, Belongings(admin, area_of(operation)), []
    things.id("id")  # So that lists and searches have something to go through.
    for case in made_up_cases(schema[path][method]):
        case.path_parameters.update({name: things.id(name) or "absent" for name in case.path_parameters})
        for part in case.query, case.body:
            if isinstance(part, dict) and not path.endswith("/create"):
                part.update({name: id_ for name in part if part[name] is not None and (id_ := things.id(name))})
        request = case.as_transport_kwargs(server.base_url)
        del request["cookies"]
        if isinstance(request.get("data"), bytes | str):  # httpx has another word for this than requests.
            request["content"] = request.pop("data")
        offset = server.log_offset()
        response = admin.client().request(**request, extensions=MAY_BE_MISSING)
        if response.is_server_error:
            server.anonymous().get("/health")  # By the time of this answer, the traceback is in the log.
            causes = [each.rpartition('  File "')[2][:900] for each in tracebacks(server.log_since(offset))]
            cause = "\n".join(causes)
            sent = f"{response.request.url.query.decode()} {case.body!r:.400}"
            errors.append(f"{operation} gave {response.status_code} {response.text:.200} for {sent}\n{cause}")
    return errors


@pytest.mark.parametrize("area", AREAS)
def test_made_up_requests_cause_no_server_error(area, server, description):
    served = sorted(CHOSEN.intersection(operations(description)))
    chosen = [each for each in served if area_of(each) == area and takes_input(description, each)]
    if not chosen:
        not_applicable("the target has no operation of this area")
    admin, schema = actors.create(server, "admin"), load(description)

    errors = [(operation, error) for operation in chosen for error in server_errors(admin, schema, operation)]

    new = [error for operation, error in errors if not (operation in KNOWN and re.search(KNOWN[operation][1], error))]
    assert not new, "\n".join(new)


@pytest.mark.parametrize(
    "operation", [pytest.param(name, marks=pytest.mark.known_bug(reason)) for name, (reason, _) in KNOWN.items()]
)
def test_an_operation_with_a_known_error_copes_with_made_up_requests(operation, server, description):
    if operation not in operations(description):
        not_applicable("the target has no such operation")

    errors = server_errors(actors.create(server, "admin"), load(description), operation)

    assert not errors, "\n".join(errors)
