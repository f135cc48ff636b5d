"""Searching one's own chats by words and by filters."""

import pytest

from harness.client import chats, folders
from harness.client.chats import URL, titles
from harness.instance.http import ok


def search(person, text):
    return person.client().get(f"{URL}/search", params={"text": text})


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("HOLIDAY", id="title"),
        pytest.param("night train", id="question"),
        pytest.param("Vienna", id="answer"),
        pytest.param("it's", id="quote"),
        pytest.param("ПОЕЗД", id="other alphabet"),
        pytest.param("vienna holiday train", id="any order", marks=pytest.mark.since("0.11.1")),
        pytest.param(
            "поезд ночной",
            id="any order in another alphabet",
            marks=[pytest.mark.since("0.11.1"), pytest.mark.known_bug("Only a-z and 0-9 count as a search's words")],
        ),
    ],
)
def test_a_chat_is_found_by_its_words(user, text):
    chats.create(user, "Holiday", "Is there a night train?", "Yes, it's to Vienna: ночной поезд")
    chats.create(user, "Other", "Hello", "Good day")

    assert titles(search(user, text)) == ["Holiday"]


@pytest.mark.since("0.11.1")
def test_the_exact_phrase_comes_first_and_is_quoted(user):
    chats.restore(user, chats.document("Phrase", "Take the night train"), updated_at=1000)
    chats.restore(user, chats.document("Words", "A train by night"), updated_at=2000)
    chats.create(user, "One word", "Good night")

    found = search(user, "night train")

    assert titles(found) == ["Phrase", "Words"]
    assert found.json()[0]["snippet"] == "Take the night train"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hello", ["Filed", "Pinned", "Shared", "Tagged"]),
        ("tag:my_project", ["Tagged"]),
        ("tag:my_project tag:other", []),
        ("tag:my_project goodbye", []),
        ("tag:none", ["Filed", "Pinned", "Shared"]),
        ("folder:work_things", ["Filed"]),
        pytest.param("folder:nowhere", [], marks=pytest.mark.regression(29959, fixed_in="0.11.4")),
        ("pinned:true", ["Pinned"]),
        ("shared:true hello", ["Shared"]),
        ("archived:true", ["Archived"]),
    ],
    ids=lambda value: value if isinstance(value, str) else "finds",
)
def test_filters_narrow_a_search(user, text, expected):
    chats.tag(user, chats.create(user, "Tagged"), "My Project")
    chats.create(user, "Filed", folder=folders.create(user, "Inner", parent=folders.create(user, "Work things")))
    for title, action in ("Pinned", "pin"), ("Shared", "share"), ("Archived", "archive"):
        ok(user.client().post(f"{chats.create(user, title).url}/{action}"))

    assert sorted(titles(search(user, text))) == expected


@pytest.mark.since("0.10.0")
def test_the_folder_filter_means_ones_own_folder_of_that_name(admin, user):
    chats.create(user, "At home", folder=folders.create(user, "Work"))
    chats.create(user, "Contributed", folder=folders.share(admin, folders.create(admin, "Work"), writers=[user]))

    assert sorted(titles(search(user, "hello"))) == ["At home", "Contributed"]
    assert titles(search(user, "folder:work")) == ["At home"]
