import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.errors import HarnessError
from harness.upgrade.sql_script import statements

PIECES = st.sampled_from(["a", " ", ";", "\n", "\r\n", "\\", "\\!", "\\.", "'", '"', "--", "/*", "$", "$$", "é"])
TEXT = st.lists(PIECES, max_size=8).map("".join)
QUOTED = st.one_of(
    TEXT.map(lambda text: "'" + text.replace("'", "''") + "'"),
    TEXT.map(lambda text: "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'"),
    TEXT.map(lambda text: "E'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"),
    TEXT.map(lambda text: '"' + text.replace('"', '""') + '"'),
    TEXT.map(lambda text: f"$body${text}$body$"),
    TEXT.map(lambda text: f"/* {text.replace('/*', '')} */"),
)
STATEMENT = st.lists(QUOTED, max_size=3).map(lambda parts: f"SELECT {' '.join(parts)};")
BETWEEN = st.sampled_from(["", " ", "\n", "\r\n\r\n", "\n-- it's a comment; \\! true\n"])


def split(script):
    return [(each.text, each.rows and list(each.rows)) for each in statements(io.BytesIO(script))]


@given(st.lists(st.tuples(STATEMENT, BETWEEN), max_size=4))
def test_nothing_inside_quotes_or_comments_ends_a_statement_or_starts_a_command(pairs):
    script = "".join(statement + between for statement, between in pairs)

    assert split(script.encode()) == [(statement.encode(), None) for statement, _ in pairs]


@given(TEXT)
def test_any_text_is_split_or_refused_as_cut_short(text):
    try:
        found = split(text.encode())
    except HarnessError as error:
        found, message = [], str(error)
        assert "ends inside" in message
    assert all(statement.endswith(b";") or statement.startswith(b"\\") for statement, _ in found)


@pytest.mark.parametrize("end", [b"\n", b"\r\n"], ids=["LF", "CRLF"])
def test_the_rows_of_a_copy_are_data(end):
    lines = [b"COPY t (a) FROM stdin;", b"\\N", b"it's; \\! x", b"\\.", b"SELECT 1;"]

    assert split(end.join(lines)) == [(lines[0], [b"\\N" + end, lines[2] + end]), (b"SELECT 1;", None)]


def test_a_command_of_psql_is_told_apart_wherever_it_stands():
    found = split(b"\\set a 1\nSELECT 1 \\gexec\n;")

    assert [text for text, _ in found if text.startswith(b"\\")] == [b"\\set a 1", b"\\gexec"]


@pytest.mark.parametrize("script", [b"SELECT 1;\nCOPY t FROM stdin;\n1\n", b"SELECT 1;\nSELECT 'a\n"])
def test_a_dump_that_is_cut_short_is_refused(script):
    with pytest.raises(HarnessError, match="starts in line 2"):
        split(script)
