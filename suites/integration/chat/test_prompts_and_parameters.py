"""What the provider is told besides the conversation: system prompts and sampling parameters."""

import pytest

from harness import reply
from harness.chat import MODEL, ask, conversation
from harness.client import chats, files, folders, models


@pytest.fixture
def sent(upstream):
    """Ask once, and give the provider's request."""

    def send(person, text="Hello", **options):
        upstream.queue(reply.text("Hi"))
        ask(person.client(), text, **options)
        return upstream.chat_requests()[-1]

    return send


def test_a_chats_system_prompt_comes_first(user, sent):
    request = sent(user, system="Be brief.")

    assert conversation(request) == [("system", "Be brief."), ("user", "Hello")]


def test_a_presets_system_prompt_goes_before_the_chats(admin, sent):
    preset = models.create(admin, params={"system": "You are a cook."})

    request = sent(admin, model=preset.id, system="Be brief.")

    assert request["model"] == MODEL
    assert conversation(request) == [("system", "You are a cook.\nBe brief."), ("user", "Hello")]


def test_a_folders_system_prompt_applies_to_its_chats(user, sent):
    folder = folders.create(user, data={"system_prompt": "Talk about bread."})

    request = sent(user, folder_id=folder.id)

    assert conversation(request) == [("system", "Talk about bread."), ("user", "Hello")]


def test_a_folders_system_prompt_is_not_given_to_a_stranger_who_names_the_folder(user, make_user, upstream):
    folder = folders.create(user, data={"system_prompt": "Talk about bread."})
    form = {"model": MODEL, "messages": [{"role": "user", "content": "Hello"}], "folder_id": folder.id}
    upstream.queue(reply.text("Hi"), reply.text("Hi"))

    for person in user, make_user():
        person.client().post("/api/chat/completions", json=form)

    assert ["Talk about bread." in str(request) for request in upstream.chat_requests()] == [True, False]


def test_a_voice_call_gets_the_admins_prompt_for_speech(user, configure, sent):
    configure("tasks", VOICE_MODE_PROMPT_TEMPLATE="Speak slowly.")

    spoken, typed = (conversation(sent(user, features={"voice": voice})) for voice in (True, False))

    assert (spoken, typed) == ([("system", "Speak slowly."), ("user", "Hello")], [("user", "Hello")])


@pytest.mark.since("0.12.0")
def test_a_chats_attachments_are_listed_only_in_the_turns_of_its_owner(admin, user, upstream, sent):
    file = files.upload(admin, "soup.txt")
    upstream.queue(reply.text("Read"))
    first = ask(admin.client(), "Read this", files=[file.attachment])
    chats.share(admin, chats.Chat(first.chat_id, "", ()), readers=[user], replies=True)

    owners, guests = (conversation(sent(person, after=first))[0][1] for person in (admin, user))

    tag = f'<file type="file" id="{file.id}" url="{file.id}" name="soup.txt"/>'
    assert (owners, guests) == (f"<attached_files>\n{tag}\n</attached_files>\n\nRead this", "Read this")


def test_system_prompts_are_not_repeated_after_a_tool_call(admin, upstream):
    preset = models.create(admin, params={"system": "You are a cook."})
    upstream.queue(reply.tool_call("get_current_timestamp"), reply.text("Noon"))

    ask(admin.client(), "The time?", model=preset.id, system="Be brief.")

    prompts = [[text for role, text in conversation(r) if role == "system"] for r in upstream.chat_requests()]
    assert prompts == [["You are a cook.\nBe brief."]] * 2


@pytest.mark.parametrize("place", ["preset", "chat"])
def test_variables_in_a_system_prompt_are_filled_in(make_user, sent, place):
    person = make_user("admin", name="Ada \\1")
    prompt = "{{USER_NAME}}, {{USER_EMAIL}}, {{USER_LANGUAGE}}, {{UNKNOWN}}"
    preset = models.create(person, params={"system": prompt} if place == "preset" else {})

    request = sent(
        person,
        model=preset.id,
        system=prompt if place == "chat" else None,
        variables={"{{USER_LANGUAGE}}": "de-DE"},
    )

    assert conversation(request)[0] == ("system", f"Ada \\1, {person.email}, de-DE, {{{{UNKNOWN}}}}")


PARAMETERS = {
    "temperature": 0,
    "top_p": 0.5,
    "max_tokens": 64,
    "seed": 0,
    "frequency_penalty": -1,
    "stop": ["END"],
    "reasoning_effort": "low",
}


@pytest.mark.parametrize("place", ["preset", "chat", "defaults"])
def test_parameters_reach_the_provider(admin, configure, sent, place):
    if place == "defaults":
        configure("models", DEFAULT_MODEL_PARAMS=PARAMETERS)
    preset = models.create(admin, params=PARAMETERS if place == "preset" else {})

    request = sent(admin, model=preset.id, params=PARAMETERS if place == "chat" else {})

    assert {name: request.get(name) for name in PARAMETERS} == PARAMETERS


def test_a_chat_overrides_its_preset_which_overrides_the_defaults(admin, configure, sent):
    configure("models", DEFAULT_MODEL_PARAMS={"seed": 1, "max_tokens": 1, "top_k": 1})
    preset = models.create(admin, params={"max_tokens": 2, "top_k": 2})

    request = sent(admin, model=preset.id, params={"top_k": 3, "max_tokens": None})

    assert (request["seed"], request["max_tokens"], request["top_k"]) == (1, 2, 3)


def test_custom_parameters_are_read_as_json_where_they_are_json(user, sent):
    custom = {"thinking": '{"budget": 10}', "tier": "flex"}

    request = sent(user, params={"custom_params": custom})

    assert (request["thinking"], request["tier"]) == ({"budget": 10}, "flex")


@pytest.mark.parametrize("place", ["preset", "chat"])
def test_a_logit_bias_is_sent_as_a_map_of_tokens(admin, sent, place):
    params = {"logit_bias": "42:-100, 7:5"}
    preset = models.create(admin, params=params if place == "preset" else {})

    request = sent(admin, model=preset.id, params=params if place == "chat" else {})

    assert request["logit_bias"] == {"42": -100, "7": 5}


def test_open_webuis_own_fields_stay_away_from_the_provider(user, sent):
    params = {"function_calling": "native", "stream_delta_chunk_size": 2, "reasoning_tags": False}

    request = sent(user, params=params, tasks=True)

    assert request.keys() - {"tools"} == {"model", "messages", "stream"}
    assert request["messages"] == [{"role": "user", "content": "Hello"}]


def test_a_preset_can_turn_streaming_off(admin, sent):
    preset = models.create(admin, params={"stream_response": False})

    request = sent(admin, model=preset.id)

    assert request["stream"] is False


def test_an_attached_image_is_sent_as_a_part_of_the_question(user, sent):
    image = "data:image/gif;base64,R0lGODlhAQABAAAAACw="
    question = {"id": "q", "parentId": None, "role": "user", "content": "What is it?"}

    request = sent(user, user_message=question | {"files": [{"type": "image", "url": image}]})

    assert request["messages"][-1]["content"] == [
        {"type": "text", "text": "What is it?"},
        {"type": "image_url", "image_url": {"url": image}},
    ]


@pytest.mark.regression(28241, fixed_in="0.11.1")
def test_custom_parameters_of_the_defaults_the_preset_and_the_chat_add_up(admin, configure, sent):
    configure("models", DEFAULT_MODEL_PARAMS={"custom_params": {"tier": "flex", "region": "north"}})
    preset = models.create(admin, params={"custom_params": {"region": "south", "mood": "calm"}})

    request = sent(admin, model=preset.id, params={"custom_params": {"mood": "bold"}})

    assert [request.get(name) for name in ("tier", "region", "mood")] == ["flex", "south", "bold"]


@pytest.mark.regression(28241, fixed_in="0.11.1")
def test_a_parameter_in_the_request_itself_overrides_the_preset(admin, sent):
    preset = models.create(admin, params={"temperature": 0.9, "seed": 1})

    request = sent(admin, model=preset.id, temperature=0.1)

    assert (request["temperature"], request["seed"]) == (0.1, 1)


@pytest.mark.regression(32530, fixed_in="0.12.3")
def test_a_providers_own_tools_are_sent_beside_the_built_in_ones(admin, sent):
    preset = models.create(admin, params={"custom_params": {"tools": '[{"type": "web_search"}]'}})

    offered = sent(admin, model=preset.id)["tools"]

    assert {"type": "web_search"} in offered
    assert "get_current_timestamp" in [tool.get("function", {}).get("name") for tool in offered]


@pytest.mark.regression(30102, fixed_in="0.11.4")
def test_an_attached_svg_is_sent_as_text_and_not_as_a_picture(user, sent):
    drawing = files.upload(user, "logo.txt", "<svg><title>Otter</title></svg>")

    request = sent(user, files=[drawing.attachment | {"name": "logo.svg", "content_type": "image/svg+xml"}])

    assert "image_url" not in str(request["messages"])
    assert "Otter" in str(request["messages"])


@pytest.mark.regression(28788, fixed_in="0.11.1")
def test_an_attached_chat_is_listed_among_the_attachments(user, sent):
    earlier = chats.create(user, "Plan")

    request = sent(user, files=[{"type": "chat", "id": earlier.id, "name": earlier.title}])

    assert f'<file type="chat" id="{earlier.id}"' in conversation(request)[-1][1]


@pytest.mark.regression(32351, fixed_in="0.12.1")
def test_the_model_gets_no_id_for_an_attachment_that_was_never_stored(user, sent):
    pasted = {"type": "text", "id": "never-stored", "name": "soup.txt", "content": "It needs saffron"}

    told = str(sent(user, files=[pasted])["messages"])

    assert ("It needs saffron" in told, "never-stored" in told) == (True, False)
