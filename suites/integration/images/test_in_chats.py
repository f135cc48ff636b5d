"""Pictures in a chat: through the built-in tools, and made before the reply for models that call none."""

import pytest

from harness import reply
from harness.chat import ask, conversation, offered_tools, use_tool
from harness.client import files
from harness.fakes.media import samples
from harness.fakes.media.easel import MODEL, Drawn

PHOTO = samples.png(shade=1)
SWITCHED_ON = {"features": {"image_generation": True}}
WITHOUT_TOOLS = {**SWITCHED_ON, "params": {"function_calling": "legacy"}}


def shown(person, answer):
    return [person.client().get(file["url"]).content for file in answer.message.get("files", [])]


def test_the_model_draws_with_its_tool(user, configure, images, upstream):
    configure("images", **images.generation(IMAGE_SIZE="640x480"))
    upstream.queue(reply.tool_call("generate_image", {"prompt": "A grey cat"}), reply.text("Here"))

    answer = ask(user.client(), "Draw my cat", **SWITCHED_ON)

    assert images.drawn == [Drawn("A grey cat", MODEL, "640x480")]
    assert (answer.content, shown(user, answer)) == ("Here", images.made)


def test_the_model_edits_the_picture_that_it_drew(user, configure, images, upstream):
    configure("images", **images.generation(), **images.editing("gemini"))
    [drawn] = use_tool(upstream, user, "generate_image", {"prompt": "A cat"}, **SWITCHED_ON)["images"]
    upstream.queue(
        reply.tool_call("edit_image", {"prompt": "Add a hat", "image_urls": [drawn["url"]]}), reply.text("So")
    )

    answer = ask(user.client(), "Give it a hat", **SWITCHED_ON)

    assert images.drawn[1:] == [Drawn("Add a hat", MODEL, None, (images.made[0],))]
    assert shown(user, answer) == [images.made[1]]


@pytest.mark.parametrize(
    ("tool", "more"), [("generate_image", {}), ("edit_image", {"image_urls": [samples.data_url(PHOTO)]})]
)
def test_the_model_is_told_that_its_tool_failed(instance, user, configure, images, upstream, tool, more):
    instance.allow_traceback(f"{tool} error", because="the engine fails")
    configure("images", **images.generation(), **images.editing())
    images.fail("error")

    told = use_tool(upstream, user, tool, {"prompt": "A cat", **more}, **SWITCHED_ON)

    assert list(told) == ["error"]


@pytest.mark.parametrize(("generation", "editing"), [(True, False), (False, True)], ids=["generation", "editing"])
def test_each_tool_has_its_own_switch(user, configure, images, upstream, generation, editing):
    configure("images", **images.generation(ENABLE_IMAGE_GENERATION=generation), ENABLE_IMAGE_EDIT=editing)
    upstream.queue(reply.text("Hello"))

    ask(user.client(), "Hello", **SWITCHED_ON)

    offered = offered_tools(upstream.chat_requests()[0])
    assert ("generate_image" in offered, "edit_image" in offered) == (generation, editing)


@pytest.mark.parametrize(("rewrite", "prompt"), [(True, "A scripted picture"), (False, "Draw my cat")])
def test_without_tools_the_picture_comes_before_the_reply(user, configure, images, upstream, rewrite, prompt):
    configure("images", **images.generation(ENABLE_IMAGE_PROMPT_GENERATION=rewrite))
    upstream.queue(reply.text("Here"))

    answer = ask(user.client(), "Draw my cat", **WITHOUT_TOOLS)

    assert ([each.prompt for each in images.drawn], shown(user, answer)) == ([prompt], images.made)
    assert "has been created" in dict(conversation(upstream.chat_requests()[0]))["system"]


def test_without_tools_an_attached_picture_is_edited(user, configure, images, upstream):
    configure("images", **images.generation(), **images.editing())
    photo = files.upload(user, "photo.png", PHOTO, process=False)
    upstream.queue(reply.text("Here"))

    answer = ask(user.client(), "Add a hat", files=[{"type": "image", "url": photo.id}], **WITHOUT_TOOLS)

    assert (images.drawn, shown(user, answer)) == ([Drawn("Add a hat", MODEL, None, (PHOTO,))], images.made)


def test_without_tools_a_failure_is_left_to_the_model_to_explain(user, configure, images, upstream):
    configure("images", **images.generation())
    images.fail("error")
    upstream.queue(reply.text("Sorry"))

    answer = ask(user.client(), "Draw my cat", **WITHOUT_TOOLS)

    assert (answer.content, shown(user, answer)) == ("Sorry", [])
    assert "attempted but failed" in dict(conversation(upstream.chat_requests()[0]))["system"]


@pytest.mark.regression(27758, fixed_in="0.11.1")
def test_a_tab_from_before_the_feature_was_switched_off_draws_nothing(user, configure, images, upstream):
    configure("images", **images.generation())
    upstream.queue(reply.text("Here"), reply.text("I cannot"))
    ask(user.client(), "Draw my cat", **WITHOUT_TOOLS)
    configure("images", ENABLE_IMAGE_GENERATION=False)

    answer = ask(user.client(), "Draw my dog", **WITHOUT_TOOLS)

    assert (answer.content, len(images.drawn)) == ("I cannot", 1)
