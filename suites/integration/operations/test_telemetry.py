"""What an OpenTelemetry collector is sent over gRPC."""

import base64
import secrets

import pytest

from harness import reply
from harness.chat import ask
from harness.client import actors, notes
from harness.fakes.telemetry.collector import Collector
from harness.wait import wait_for


@pytest.fixture
def collector(fake):
    return fake(Collector)


@pytest.fixture
def server(instance_with, collector):
    own = {"OTEL_SERVICE_NAME": "chat-eu", "OTEL_BASIC_AUTH_USERNAME": "webui", "OTEL_BASIC_AUTH_PASSWORD": "secret"}
    return instance_with(collector.env | own)


def traced(client):
    """Have the client's calls continue a new trace, and give a test for the spans of that."""
    trace_id = secrets.token_bytes(16)
    client.headers["traceparent"] = f"00-{trace_id.hex()}-{'1' * 16}-01"
    return lambda signal: signal.message.trace_id == trace_id


def test_a_request_is_a_span_in_its_callers_trace(server, collector, make_user):
    author = make_user(on=server)
    note, client = notes.create(author), author.client()
    is_ours = traced(client)

    client.get(note.url)

    span = collector.wait_for_signal("span", lambda span: is_ours(span) and span.name == "GET /api/v1/notes/{id}")
    assert span.message.parent_span_id.hex() == "1" * 16
    assert span.attributes["http.status_code"] == 200


def test_a_chat_passes_its_trace_on_to_the_provider(server, collector, upstream):
    upstream.queue(reply.text("Hello"))
    client = server.client()
    is_ours = traced(client)

    ask(client, "Hi")

    call = collector.wait_for_signal(
        "span",
        lambda span: (
            is_ours(span) and upstream.url in str(span.attributes) and "/chat/completions" in str(span.attributes)
        ),
    )
    sent = upstream.wait_for("/v1/chat/completions").headers["traceparent"]
    assert sent.split("-")[1:3] == [call.message.trace_id.hex(), call.message.span_id.hex()]


@pytest.mark.known_bug("Only the synchronous engine is traced, and requests use the asynchronous one")
def test_the_queries_of_a_request_are_spans_of_its_trace(server, collector):
    client = server.client()
    is_ours = traced(client)

    client.get("/api/v1/notes/")

    # A span is exported when it ends, and the request's own ends last.
    collector.wait_for_signal("span", lambda span: is_ours(span) and span.name == "GET /api/v1/notes/")
    assert [
        span for span in collector.signals("span", is_ours) if "FROM note" in span.attributes.get("db.statement", "")
    ]


@pytest.mark.parametrize("kind", ["span", "metric", "log"])
def test_every_export_names_the_service_and_authenticates(server, collector, kind):
    server.client().get("/api/v1/notes/")

    signal = collector.wait_for_signal(kind, bool)

    assert signal.resource["service.name"] == "chat-eu"
    assert signal.headers["authorization"] == f"Basic {base64.b64encode(b'webui:secret').decode()}"


def test_requests_are_counted_by_route_and_status(server, collector):
    labels = {"http.method": "GET", "http.route": "/api/v1/files/{id}", "http.status_code": 404}

    def totals():
        points = {each.name: each.message for each in collector.signals("metric") if each.attributes == labels}
        return [points["http.server.requests"].as_int, points["http.server.duration"].count] if points else [0, 0]

    collector.wait_for_signal("metric", bool)  # Each export holds all totals since the start.
    expected = [total + 3 for total in totals()]

    for number in range(3):
        server.client().get(f"/api/v1/files/missing-{number}")

    wait_for(totals, lambda now: now == expected, what="three more requests and timings")


def test_the_number_of_accounts_is_a_gauge(server, collector, make_user):
    make_user(on=server)
    make_user(on=server)

    def total():
        return [point.message.as_int for point in collector.signals("metric") if point.name == "webui.users.total"][-1:]

    wait_for(total, lambda last: last == [3], what="three accounts")


@pytest.mark.regression(31524, fixed_in="0.12.0")
def test_a_log_line_is_exported_once(server, collector):
    first, later = actors.new_email(), actors.new_email()

    for email in first, later:
        actors.sign_in(server, email, "wrong")

    collector.wait_for_signal("log", lambda record: later in record.name)
    assert len(collector.signals("log", lambda record: first in record.name)) == 1


def test_a_collector_that_refuses_exports_harms_no_chat_and_is_used_again(server, collector, upstream):
    upstream.queue(reply.text("Still here"))
    collector.refusing = "UNAUTHENTICATED"
    wait_for(lambda: collector.refused, what="a refused export")

    answer = ask(server.client(), "Hi")

    assert answer.content == "Still here"
    collector.refusing = None
    is_ours = traced(client := server.client())
    client.get("/api/v1/notes/")
    collector.wait_for_signal("span", is_ours)
