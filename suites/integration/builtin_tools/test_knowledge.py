"""What the knowledge tools tell a model: of all that its user may read, or of what is attached to it."""

from types import SimpleNamespace
from unittest.mock import ANY

import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import external, files, groups, knowledge, models, notes
from harness.client.grants import EVERYONE
from harness.fakes.stores.qdrant import Qdrant
from harness.instance.http import ok

SOUP = "The soup needs salt\nand leek\nSalt again"
HERBS = "Dill and salt"
NO_FILE_CONTEXT = {"capabilities": {"file_context": False}}


@pytest.fixture
def shelf(admin, user):
    """The admin's knowledge base and note, which `user` may read through a group."""
    cooks, soup = groups.create(admin, members=[user]), files.upload(admin, "soup.txt", SOUP)
    base = knowledge.create(admin, "Soups", description="Hot ones", files=[soup], readers=[cooks])
    return SimpleNamespace(
        soup=soup,
        base=base,
        note=notes.create(admin, "Stock", "Boil bones", readers=[cooks]),
        summary={"id": base.id, "name": "Soups", "description": "Hot ones", "file_count": 1},
        found={"id": soup.id, "filename": "soup.txt", "updated_at": ANY},
        place={"knowledge_id": base.id, "knowledge_name": "Soups"},
    )


def passage(file, text):
    return {"content": text, "source": file.name, "file_id": file.id, "distance": ANY}


def test_a_knowledge_base_that_is_shared_with_a_group_is_found_by_its_members(user, shelf, use_tools):
    base, soup = shelf.base, shelf.soup

    told = use_tools(
        user,
        ("list_knowledge_bases", {}),
        ("list_knowledge_bases", {"skip": 1}),
        ("search_knowledge_bases", {"query": "soups"}),
        ("search_knowledge_bases", {"query": "breads"}),
        ("query_knowledge_bases", {"query": "hot soups"}),
        ("search_knowledge_files", {"query": "soup"}),
        ("search_knowledge_files", {"query": "bread"}),
        ("search_knowledge_files", {"query": "soup", "knowledge_id": base.id}),
        ("search_knowledge_files", {"query": "bread", "knowledge_id": base.id}),
        ("query_knowledge_files", {"query": "salt"}),
        ("query_knowledge_files", {"query": "salt", "knowledge_ids": base.id}),
        ("grep_knowledge_files", {"pattern": "salt"}),
        ("grep_knowledge_files", {"pattern": "^s.*n$", "case_insensitive": True}),
        ("grep_knowledge_files", {"pattern": "salt", "case_insensitive": True, "count_only": True}),
        ("grep_knowledge_files", {"pattern": "sugar"}),
    )

    listed = [shelf.summary | {"updated_at": ANY}]
    assert told == [
        listed,
        [],
        listed,
        [],
        [{"id": base.id, "name": "Soups", "description": "Hot ones", "similarity": ANY}],
        [shelf.found | shelf.place],
        [],
        [shelf.found],
        [],
        [passage(soup, SOUP)],
        [passage(soup, SOUP)],
        f"{soup.id}  soup.txt:1: The soup needs salt",
        f"{soup.id}  soup.txt:3: Salt again",
        f"{soup.id}  soup.txt: 2\n[2 total matches]",
        'No matches for "sugar"',
    ]


def test_a_preset_gives_everyone_its_files_and_the_rest_only_to_their_readers(admin, user, make_user, shelf, use_tools):
    herbs, note = files.upload(admin, "herbs.txt", HERBS), shelf.note
    attached = [shelf.base.attachment, note.attachment, herbs.attachment]
    preset = models.create(admin, meta={"knowledge": attached}, readers=[EVERYONE])
    calls = [
        ("list_knowledge", {}),
        ("search_knowledge_files", {"query": ".txt"}),
        ("grep_knowledge_files", {"pattern": "salt"}),
        ("query_knowledge_files", {"query": HERBS}),
    ]

    readers, strangers = (use_tools(person, *calls, model=preset.id) for person in (user, make_user()))

    file, line = {"id": herbs.id, "filename": "herbs.txt", "updated_at": ANY}, f"{herbs.id}  herbs.txt:1: {HERBS}"
    stock = {"content": "Boil bones", "source": "Stock", "note_id": note.id, "type": "note"}
    assert readers == [
        {"knowledge_bases": [shelf.summary], "files": [file], "notes": [{"id": note.id, "title": "Stock"}]},
        [shelf.found | shelf.place, file],
        f"{shelf.soup.id}  soup.txt:1: The soup needs salt\n{line}",
        [stock, passage(herbs, HERBS), passage(shelf.soup, SOUP)],
    ]
    assert strangers == [{"knowledge_bases": [], "files": [file], "notes": []}, [file], line, [passage(herbs, HERBS)]]


def test_a_preset_pages_through_its_own_knowledge_base_and_no_other(admin, shelf, use_tools):
    base, other = shelf.base, knowledge.create(admin)
    preset = models.create(admin, meta={"knowledge": [base.attachment]})

    first, past_the_end, within, unmatched, elsewhere = use_tools(
        admin,
        ("list_knowledge", {"knowledge_id": base.id}),
        ("list_knowledge", {"knowledge_id": base.id, "skip": 1}),
        ("search_knowledge_files", {"query": "soup", "knowledge_id": base.id}),
        ("search_knowledge_files", {"query": "bread"}),
        ("search_knowledge_files", {"query": "soup", "knowledge_id": other.id}),
        model=preset.id,
    )

    page, soup = shelf.summary | {"files_total": 1, "has_more": False}, {"id": shelf.soup.id, "filename": "soup.txt"}
    assert first["knowledge_bases"] == [page | {"files": [soup], "files_skip": 0, "files_count": 1}]
    assert past_the_end["knowledge_bases"] == [page | {"files": [], "files_skip": 1, "files_count": 0}]
    assert (within, unmatched) == ([shelf.found | shelf.place], [])
    assert elsewhere == {"error": f"Knowledge base {other.id} is not attached to this model"}


@pytest.mark.parametrize("tool", ["view_file", "view_knowledge_file"])
def test_a_piece_of_a_file_says_where_it_lies_and_where_to_go_on(admin, shelf, use_tools, tool):
    preset = models.create(admin, meta={"knowledge": [shelf.base.attachment]})
    pieces = [{}, {"offset": 4, "max_chars": 4}, {"offset": 29}, {"start_line": 2, "end_line": 2}, {"start_line": 3}]

    *told, numbered = use_tools(
        admin,
        *((tool, {"file_id": shelf.soup.id, **piece}) for piece in [*pieces, {"offset": 20, "line_numbers": True}]),
        model=preset.id,
    )

    file = shelf.found | {"created_at": ANY} | (shelf.place if tool == "view_knowledge_file" else {})
    sized, lined = file | {"total_chars": 39}, file | {"total_lines": 3}
    assert told == [
        file | {"content": SOUP},
        sized | {"content": "soup", "offset": 4, "returned_chars": 4, "truncated": True, "next_offset": 8},
        sized | {"content": "Salt again", "offset": 29, "returned_chars": 10, "truncated": False},
        lined | {"content": "2: and leek", "showing_lines": "2-2", "truncated": True, "next_start_line": 3},
        lined | {"content": "3: Salt again", "showing_lines": "3-3"},
    ]
    assert numbered["content"] == "2: and leek\n3: Salt again"


@pytest.mark.since("0.11.0")
def test_attaching_knowledge_to_a_chat_opens_it_only_to_its_readers(admin, user, make_user, upstream, shelf, use_tools):
    base, note = shelf.base, shelf.note
    preset = models.create(admin, meta=NO_FILE_CONTEXT, readers=[EVERYONE])
    options = {"model": preset.id, "files": [base.attachment, note.attachment]}

    [readers], [strangers] = (
        use_tools(person, ("query_knowledge_files", {"query": "salt"}), **options) for person in (user, make_user())
    )

    assert ([each["content"] for each in readers], strangers) == (["Boil bones", SOUP], [])
    assert conversation(upstream.chat_requests()[0])[0] == (
        "system",
        f'<attached_knowledge>\n<knowledge type="collection" id="{base.id}" name="Soups" source="chat"/>\n'
        f'<knowledge type="note" id="{note.id}" name="Stock" source="chat"/>\n</attached_knowledge>',
    )


@pytest.mark.since("0.11.0")
def test_the_tools_for_a_chats_files_keep_to_those_that_are_attached(admin, use_tools):
    soup, herbs = files.upload(admin, "soup.txt", SOUP), files.upload(admin, "herbs.txt", HERBS)
    preset = models.create(admin, meta=NO_FILE_CONTEXT)

    told = use_tools(
        admin,
        ("list_chat_files", {}),
        ("grep_chat_files", {"pattern": "salt", "file_id": "null"}),
        ("query_chat_files", {"query": "salt"}),
        ("grep_chat_files", {"pattern": "salt", "file_id": herbs.id}),
        ("query_chat_files", {"query": "salt", "file_id": herbs.id}),
        model=preset.id,
        files=[soup.attachment],
    )

    file = {"id": soup.id, "filename": "soup.txt", "name": "soup.txt", "type": "file", "updated_at": ANY}
    assert told == [
        [file | {"content_type": "text/plain", "size": 39}],
        f"{soup.id}  soup.txt:1: The soup needs salt",
        [passage(soup, SOUP)],
        {"error": "File not found"},
        {"error": "File not found"},
    ]


def test_what_a_model_has_read_is_cited_and_numbered_for_it(admin, upstream, shelf):
    soup, note = shelf.soup, shelf.note
    preset = models.create(admin, meta={"knowledge": [note.attachment, shelf.base.attachment]})
    upstream.queue(
        reply.tool_call("query_knowledge_files", {"query": "stock", "count": 1}),
        reply.tool_call("view_knowledge_file", {"file_id": soup.id}),
        reply.text("Bones [1] and salt [2]"),
    )

    answer = ask(admin.client(), "What goes in?", model=preset.id)

    stock = {"file_id": "", "name": "Stock", "source": "Stock", "note_id": note.id}
    file = {"file_id": soup.id, "name": "soup.txt", "source": "soup.txt", "knowledge_name": "Soups"}
    assert [(each["source"], each["document"], each["metadata"]) for each in answer.sources] == [
        ({"id": note.id, "name": "Stock", "type": "note"}, ["Boil bones"], [stock]),
        ({"id": soup.id, "name": "soup.txt", "type": "file"}, [SOUP], [file]),
    ]
    question = dict(conversation(upstream.chat_requests()[2]))["user"]
    assert [line for line in question.splitlines() if line.startswith("<source ")] == [
        f'<source id="1" name="Stock" resource-type="note" resource-id="{note.id}"></source>',
        f'<source id="2" name="soup.txt" resource-type="file" resource-id="{soup.id}"></source>',
    ]


@pytest.mark.since("0.10.0")
def test_an_external_knowledge_base_is_searched_only_for_its_readers(admin, user, make_user, fake, use_tools):
    base = external.create(admin, external.in_qdrant(fake(Qdrant), {HERBS: {"source": "garden"}}), readers=[user])
    calls = [("query_knowledge_files", {"query": "dill", **scope}) for scope in ({}, {"knowledge_ids": [base.id]})]

    readers, strangers = (use_tools(person, *calls) for person in (user, make_user()))

    found = [[(each["content"], each["source"], each["type"], each["knowledge_id"]) for each in one] for one in readers]
    assert (found, strangers) == ([[(HERBS, "garden", "external", base.id)]] * 2, [[], []])


@pytest.mark.since("0.11.0")
def test_a_notes_chat_has_the_notes_files_only_while_the_note_is_shared(admin, user, upstream):
    # The file is the writer's own, so nothing but the note decides whether the model gets it.
    note, herbs = notes.create(admin, writers=[user]), files.upload(user, "herbs.txt", HERBS)
    ok(user.client().post(f"{note.url}/update", json={"title": note.title, "data": {"files": [herbs.attachment]}}))
    chat_id = ok(user.client().get(f"{note.url}/chat"))["id"]
    upstream.queue(reply.text("Dill"), reply.text("I cannot tell"))
    ask(user.client(), "Which herb?", chat_id=chat_id)
    ok(admin.client().post(f"{note.url}/access/update", json={"access_grants": []}))

    ask(user.client(), "Which herb?", chat_id=chat_id)

    assert [HERBS in str(request["messages"]) for request in upstream.chat_requests()] == [True, False]
