import pytest
from hypothesis import given
from hypothesis import strategies as st

from harness.upgrade import census, survey
from harness.upgrade.difference import Difference
from harness.upgrade.disarming import inert
from harness.upgrade.manifest import narrowed
from harness.upgrade.storage import new_storage

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=3),
    max_leaves=8,
)
ID = "0123abcd-0000-4000-8000-000000000000"


def reading(data, **readers):
    made = survey.Survey()
    if data is not None:
        made.keep(("note", "1"), {"data": data})
        made.readers["note", "1"] = readers or {"author": True}
    return made


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        pytest.param(reading({"text": "a", "tags": ["y", "x"], "new": 1}), [], id="more is said, in another order"),
        pytest.param(reading(None), ["lost"], id="gone"),
        pytest.param(reading({"text": "b", "tags": ["x", "y"]}), ["data changed"], id="changed"),
        pytest.param(reading({"text": "a", "tags": ["x"]}), ["data changed"], id="a part is gone"),
        pytest.param(reading({"text": "a", "tags": ["x", "y"]}, author=False), ["write access changed"], id="write"),
        pytest.param(
            reading({"text": "a", "tags": ["x", "y"]}, stranger=False),
            ["no longer listed for an account", "shown to an account that could not read it"],
            id="other readers",
        ),
    ],
)
def test_two_readings_differ_in_what_was_lost_changed_or_opened(after, expected):
    before = reading({"text": "a", "tags": ["x", "y"]})

    assert [each.what for each in survey.compare(before, after)] == expected


def test_a_number_is_the_same_with_or_without_its_point():
    assert list(survey.compare(reading(0.0), reading(0))) == []
    assert list(survey.compare(reading(0.5), reading(0))) == [Difference("data changed", "note", "1")]


@pytest.mark.parametrize("database", ["sqlite", "postgres"])
def test_a_census_tells_losses_from_rewrites(this_run, pool, database):
    with new_storage(this_run.scratch, pool.site.postgres if database == "postgres" else None) as storage:
        storage.execute("CREATE TABLE auth (id text PRIMARY KEY, email text, password text)")
        storage.execute("INSERT INTO auth VALUES (?, 'a', 'b')", [[name] for name in "12345"])
        storage.execute("CREATE TABLE keyless AS SELECT email FROM auth")
        before = census.take(storage)
        storage.execute("DELETE FROM auth WHERE id = '1'")
        storage.execute("UPDATE auth SET email = ? WHERE id = ?", [(None, "2"), ("A", "3")])
        storage.execute("UPDATE auth SET password = 'c' WHERE id = '4'")
        storage.execute("ALTER TABLE auth ADD COLUMN added text DEFAULT 'x'")
        storage.execute("DROP TABLE keyless")

        found = set(census.compare(before, census.take(storage)))

    assert found == {
        Difference("rows deleted", "auth", "1"),
        Difference("email emptied", "auth", "2"),
        Difference("email rewritten", "auth", "3", is_loss=False),
        Difference("password rewritten", "auth", "4"),
        Difference("rows deleted", "keyless", 5),
    }


def test_a_name_is_enough_to_find_a_row_but_no_secret_and_nobodys_words():
    assert Difference("lost", "chat_message", f"{ID}-{ID}").name == "0123abcd*-0123abcd*"
    assert Difference("lost", "tool", "web_search").name == "web_search"
    assert "divorce" not in Difference("lost", "tag", f"divorce/{ID}").name


@given(JSON, JSON)
def test_an_answer_fits_its_expectation_with_more_keys_but_not_with_more_items(value, other):
    assert narrowed({"a": value, "b": other}, {"a": value}) == {"a": value}
    assert narrowed([value, other], [value]) != [value]
    assert narrowed({"b": other}, {"a": value}) != {"a": value}


@given(st.text(), st.sampled_from(["\n", "\r", "\0", "\\\n", '"""']))
def test_no_source_gets_out_of_its_comment(before, between):
    names = {}

    exec(inert(f"{before}{between}escaped = 1", "pipe"), {}, names)

    assert list(names) == ["Pipe"]
