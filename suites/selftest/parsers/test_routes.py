from hypothesis import given
from hypothesis import strategies as st

from harness.measure.data import successful_calls
from harness.measure.routes import reached

KNOWN = ["GET /chats/{id}", "GET /chats/search", "POST /chats/{id}", "GET /chats/{id}/tags", "GET /cache/{path}"]
ids = st.from_regex(r"[0-9a-f%.-]{1,12}", fullmatch=True)


@given(ids, st.sampled_from(KNOWN))
def test_a_call_reaches_the_operation_it_was_made_from(value, operation):
    assert reached(KNOWN, [operation.format(id=value, path=f"{value}/{value}")]) == {operation}


def test_an_unknown_call_reaches_nothing():
    assert reached(KNOWN, ["DELETE /chats/1", "GET /", "GET /chats/"]) == set()


@given(ids, st.sampled_from(["", "?q=a%20b"]), st.sampled_from([200, 204, 302, 307, 401, 404, 500]))
def test_only_successes_are_read_from_the_access_log(path, query, status):
    log = f'2026-01-01 10:00:00.000 | INFO | uvicorn - 127.0.0.1:1 - "GET /{path}{query} HTTP/1.1" {status}\n'

    assert successful_calls(log) == ({f"GET /{path}"} if status in (200, 204, 302) else set())
