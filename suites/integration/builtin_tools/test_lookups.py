"""The tools that only read: each finds what its user may see, and nothing of anyone else's."""

import time
from unittest.mock import ANY

import pytest

from harness import reply
from harness.chat import ask, use_tool
from harness.client import channels, chats, files, groups, knowledge, models, notes, skills
from harness.instance.http import ok

TEXT = "The soup needs saffron"
MEMORY = {"features": {"memory": True}}


@pytest.fixture
def things(user, admin, configure):
    """By kind, a builder of one of the user's things. It gives the ids that the arguments below name."""
    groups.permit(user, "workspace.knowledge")

    def channel():
        configure("admin", ENABLE_CHANNELS=True)
        made = channels.create(admin, "soup-and-saffron", writers=[user])
        question = made.post(user, TEXT)
        made.post(user, "And thyme", thread=question)
        return {"id": question.id}

    def base():
        file = files.upload(user, "saffron-soup.txt", TEXT)
        return {"id": knowledge.create(user, "Soup and saffron", files=[file]).id, "file": file.id}

    return {
        "note": lambda: {"id": notes.create(user, "Soup", TEXT).id},
        "chat": lambda: {"id": chats.create(user, "Soup", TEXT, "Noted").id},
        "memory": lambda: ok(
            user.client().post("/api/v1/memories/add", json={"content": TEXT, "path": "food/saffron"})
        ),
        "channel": channel,
        "knowledge": base,
    }


def case(kind, tool, since=None, **arguments):
    marks = [pytest.mark.since(since)] if since else []
    return pytest.param(kind, tool, arguments, id="-".join([tool, *arguments]), marks=marks)


@pytest.mark.parametrize(
    ("kind", "tool", "arguments"),
    [
        case("note", "search_notes", query="soup"),
        case("note", "view_note", note_id="{id}"),
        case("chat", "search_chats", query="needs"),
        case("chat", "view_chat", chat_id="{id}"),
        case("memory", "list_memories"),
        case("memory", "search_memories", query="soup"),
        case("memory", "search_memories", "0.10.0", memory_id="{id}"),
        case("memory", "list_memory_paths", "0.10.0"),
        case("memory", "read_memory_path", "0.10.0", path="food"),
        case("channel", "search_channels", query="SOUP"),
        case("channel", "search_channel_messages", query="soup"),
        case("channel", "view_channel_message", message_id="{id}"),
        case("channel", "view_channel_thread", parent_message_id="{id}"),
        case("knowledge", "list_knowledge_bases"),
        case("knowledge", "search_knowledge_bases", query="soup"),
        case("knowledge", "query_knowledge_bases", query="soup"),
        case("knowledge", "search_knowledge_files", query="soup"),
        case("knowledge", "search_knowledge_files", query="soup", knowledge_id="{id}"),
        case("knowledge", "query_knowledge_files", query="soup"),
        case("knowledge", "query_knowledge_files", query="soup", knowledge_ids=["{id}"]),
        case("knowledge", "grep_knowledge_files", pattern="needs"),
        case("knowledge", "grep_knowledge_files", pattern="needs", file_id="{file}"),
        case("knowledge", "view_knowledge_file", file_id="{file}"),
    ],
)
def test_a_lookup_finds_only_what_its_user_may_see(user, make_user, upstream, things, kind, tool, arguments):
    ids = things[kind]()
    filled = {
        name: [value[0].format(**ids)] if isinstance(value, list) else value.format(**ids)
        for name, value in arguments.items()
    }
    options = MEMORY if kind == "memory" else {}

    own, strangers = (use_tool(upstream, person, tool, filled, **options) for person in (user, make_user()))

    assert "saffron" in str(own)
    assert "saffron" not in str(strangers)


LONG = f"{'a' * 60} saffron {'z' * 110}"
SNIPPET = f"...{'a' * 49} saffron {'z' * 99}..."


def searches(tool):
    """A search for saffron within the hours around now, then one that ends before them and one that begins after."""
    earlier, later = int(time.time()) - 3600, int(time.time()) + 3600
    periods = (
        {"start_timestamp": earlier, "end_timestamp": later},
        {"end_timestamp": earlier},
        {"start_timestamp": later},
    )
    return [(tool, {"query": "Saffron", **period}) for period in periods]


def test_a_note_that_is_shared_with_a_group_is_found_by_word_and_date(admin, user, use_tools):
    cooks = groups.create(admin, members=[user])
    note, other = notes.create(admin, "Soup", LONG, readers=[cooks]), notes.create(user, "Bread", "Use rye")

    *found, by_title, viewed = use_tools(
        user, *searches("search_notes"), ("search_notes", {"query": "bread"}), ("view_note", {"note_id": note.id})
    )

    soup = {"id": note.id, "title": "Soup", "updated_at": ANY}
    assert found == [[soup | {"snippet": SNIPPET}], [], []]
    assert by_title == [{"id": other.id, "title": "Bread", "snippet": "Use rye", "updated_at": ANY}]
    assert viewed == soup | {"content": LONG, "created_at": ANY}


def test_earlier_chats_are_found_by_word_title_and_date_but_not_the_one_that_asks(user, use_tools):
    chat = chats.create(user, "Soup", "Hello", LONG)

    *found, by_title, itself, viewed = use_tools(
        user,
        *searches("search_chats"),
        ("search_chats", {"query": "soup"}),
        ("search_chats", {"query": "go ahead"}),
        ("view_chat", {"chat_id": chat.id}),
    )

    soup = {"id": chat.id, "title": "Soup", "updated_at": ANY}
    messages = [{"role": "user", "content": "Hello"}, {"role": "assistant", "content": LONG}]
    assert found == [[soup | {"snippet": SNIPPET}], [], []]
    assert (by_title, itself) == ([soup | {"snippet": "Title match: Soup"}], [])
    assert viewed == soup | {"messages": messages, "created_at": ANY}


def test_a_channels_messages_are_given_with_their_authors_and_thread(admin, user, configure, use_tools):
    configure("admin", ENABLE_CHANNELS=True)
    channel = channels.create(admin, "kitchen", description="Soups", writers=[user])
    channels.create(admin, "garden", readers=[user])
    question = channel.post(admin, "What is missing?")
    answer = channel.post(user, LONG, thread=question)

    *found, by_description, viewed, thread = use_tools(
        user,
        *searches("search_channel_messages"),
        ("search_channels", {"query": "soup"}),
        ("view_channel_message", {"message_id": question.id}),
        ("view_channel_thread", {"parent_message_id": question.id}),
    )

    place, dated = {"channel_id": channel.id, "channel_name": "kitchen"}, {"created_at": ANY}
    hit = {"message_id": answer.id, "content_snippet": SNIPPET, "is_thread_reply": True, "parent_id": question.id}
    asked = dated | {"id": question.id, "content": "What is missing?", "user_id": admin.id, "user_name": admin.name}
    answered = dated | {"id": answer.id, "content": LONG, "user_id": user.id, "user_name": ANY}
    messages = [asked | {"is_parent": True}, answered | {"is_parent": False, "reply_to_id": None}]
    assert found == [[place | dated | hit], [], []]
    assert by_description == [{"id": channel.id, "name": "kitchen", "description": "Soups", "type": "public"}]
    assert viewed == place | asked | {"is_thread_reply": False, "parent_id": None, "reply_count": 1, "updated_at": ANY}
    assert thread == place | {"thread_id": question.id, "message_count": 2, "messages": messages}


@pytest.mark.known_bug("A model that views a thread is not told the names of the people who replied")
def test_a_thread_names_those_who_replied(admin, user, configure, use_tools):
    configure("admin", ENABLE_CHANNELS=True)
    channel = channels.create(admin, writers=[user])
    question = channel.post(admin, "What is missing?")
    channel.post(user, "Salt", thread=question)

    [thread] = use_tools(user, ("view_channel_thread", {"parent_message_id": question.id}))

    assert [message["user_name"] for message in thread["messages"]] == [admin.name, user.name]


def test_a_chat_is_viewed_with_the_replies_that_a_model_wrote(user, upstream):
    upstream.queue(reply.text(TEXT))
    earlier = ask(user.client(), "What is missing?")

    viewed = use_tool(upstream, user, "view_chat", {"chat_id": earlier.chat_id})

    assert [message["content"] for message in viewed["messages"]] == ["What is missing?", TEXT]


def test_a_long_file_is_read_in_pieces(admin, upstream):
    file = files.upload(admin, content="one\ntwo\nthree")

    by_size = use_tool(upstream, admin, "view_knowledge_file", {"file_id": file.id, "offset": 4, "max_chars": 3})
    by_line = use_tool(upstream, admin, "view_knowledge_file", {"file_id": file.id, "start_line": 3})

    assert (by_size["content"], by_size["next_offset"], by_line["content"]) == ("two", 7, "3: three")


def test_a_preset_with_knowledge_keeps_to_it(admin, upstream):
    attached = knowledge.create(admin, "Soups", files=[files.upload(admin, "soup.txt", TEXT)])
    other = knowledge.create(admin, "Breads", files=[files.upload(admin, "bread.txt", "The bread needs rye")])
    preset = models.create(admin, meta={"knowledge": [attached.attachment]})
    query = {"query": "bread", "knowledge_ids": [other.id]}

    listed = use_tool(upstream, admin, "list_knowledge", model=preset.id)
    found = use_tool(upstream, admin, "query_knowledge_files", query, model=preset.id)

    assert [(base["name"], base["file_count"]) for base in listed["knowledge_bases"]] == [("Soups", 1)]
    assert [passage["content"] for passage in found] == [TEXT]


@pytest.mark.since("0.11.0")
@pytest.mark.parametrize("tool", ["list_chat_files", "grep_chat_files", "query_chat_files", "view_file"])
def test_attaching_a_file_opens_it_only_to_its_owner(admin, user, make_user, upstream, tool):
    stranger, file = make_user(), files.upload(user, "saffron.txt", TEXT)
    preset = models.create(admin, meta={"capabilities": {"file_context": False}}, readers=[user, stranger])
    arguments = {"pattern": "soup", "query": "soup", "file_id": file.id}

    def look(person):
        attached = [files.upload(person).attachment, file.attachment]
        return str(use_tool(upstream, person, tool, arguments, model=preset.id, files=attached))

    assert "saffron" in look(user)
    assert "saffron" not in look(stranger)


@pytest.mark.parametrize(
    "tool",
    [
        "view_skill",
        pytest.param("read_skill_file", marks=pytest.mark.since("0.12.0")),
        pytest.param("grep_skill_files", marks=pytest.mark.since("0.12.1")),
    ],
)
def test_a_skill_is_read_only_by_its_readers(admin, user, make_user, upstream, tool):
    stranger, skill = make_user(), skills.create(admin, TEXT, readers=[user])
    # The skill tools are offered only to someone who has a skill.
    common = skills.create(admin, readers=[user, stranger])
    preset = models.create(admin, meta={"skillIds": [common.id]}, readers=[user, stranger])
    arguments = {"id": skill.id, "path": "SKILL.md", "pattern": "soup"}

    own, strangers = (use_tool(upstream, person, tool, arguments, model=preset.id) for person in (user, stranger))

    assert "saffron" in str(own)
    assert "saffron" not in str(strangers)


def test_the_knowledge_shell_searches_only_its_users_files(shell_server, make_user, upstream):
    owner, stranger = make_user(on=shell_server), make_user(on=shell_server)
    groups.permit(owner, "workspace.knowledge")
    knowledge.create(owner, files=[files.upload(owner, "soup.txt", TEXT)])

    own, strangers = (use_tool(upstream, p, "kb_exec", {"command": "grep needs"}) for p in (owner, stranger))

    assert TEXT in own
    assert TEXT not in strangers


@pytest.mark.regression(33155, fixed_in="0.12.4")
def test_pages_with_line_numbers_skip_none_of_a_file(admin, upstream):
    file = files.upload(admin, content="one\ntwo\nthree")
    page = {"file_id": file.id, "max_chars": 7, "line_numbers": True}

    first = use_tool(upstream, admin, "view_knowledge_file", page)

    assert (first["content"], first["next_offset"]) == ("1: one\n2: two", 7)


@pytest.mark.regression(33155, fixed_in="0.12.4")
def test_a_last_line_alone_reads_a_file_from_its_start(admin, upstream):
    file = files.upload(admin, content="one\ntwo\nthree")

    read = use_tool(upstream, admin, "view_knowledge_file", {"file_id": file.id, "end_line": 2})

    assert read["content"] == "1: one\n2: two"


@pytest.mark.regression(31307, fixed_in="0.12.0")
def test_a_passage_that_the_model_found_is_cited_with_its_relevance(admin, upstream):
    knowledge.create(admin, files=[files.upload(admin, "soup.txt", TEXT)])
    upstream.queue(reply.tool_call("query_knowledge_files", {"query": TEXT}), reply.text("Saffron"))

    [source] = ask(admin.client(), "What is missing?").sources

    assert source.get("distances") == [pytest.approx(1, abs=0.01)]
