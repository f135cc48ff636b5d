from hypothesis import given
from hypothesis import strategies as st

from harness.instance.log import tracebacks

words = st.text("abc xyz", max_size=20)
STAMP = "2026-01-01 10:00:00.000 | "


def failure(name, chained):
    block = f'Traceback (most recent call last):\n  File "main.py", line 1, in run\nValueError: {name}'
    cause = f"{block}\n\nDuring handling of the above exception, another exception occurred:\n\n"
    return f"{STAMP}ERROR    | app:run:1 - failed\n{cause * chained}{block}"


@given(st.lists(st.one_of(words, st.tuples(st.integers(), st.integers(0, 2)))))
def test_each_failure_is_found_once_and_whole_among_other_records(records):
    lines = [f"{STAMP}INFO     | app:run:1 - {each}" if isinstance(each, str) else failure(*each) for each in records]

    assert tracebacks("\n".join(lines)) == [failure(*each) for each in records if not isinstance(each, str)]


def test_a_failure_is_found_in_a_json_log():
    failed = '{"ts": "1", "error": {"stacktrace": "Traceback (most recent call last):\\n  File"}}'

    assert tracebacks(f'{{"ts": "0", "msg": "fine"}}\n{failed}\n{{"ts": "2", "msg": "fine"}}\n') == [failed]
