import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import models, skills
from harness.fakes.media import samples
from harness.instance.http import ok


def system_prompt(upstream):
    return "\n".join(text for role, text in conversation(upstream.chat_requests()[-1]) if role == "system")


def test_a_mentioned_skill_instructs_the_model_if_it_is_readable_and_on(admin, user, upstream):
    shared, private = skills.create(admin, "Use rhyme", readers=[user]), skills.create(admin, "Use Latin")
    off = skills.create(admin, "Use capitals", readers=[user])
    ok(admin.client().post(f"{off.url}/toggle"))
    upstream.queue(reply.text("Hi"))

    ask(user.client(), f"{shared.mention} {private.mention} {off.mention} Hello")

    assert "Use rhyme" in system_prompt(upstream)
    assert "Latin" not in str(upstream.chat_requests())
    assert "Use capitals" not in str(upstream.chat_requests())
    assert shared.mention not in conversation(upstream.chat_requests()[0])[-1][1]


@pytest.mark.since("0.12.3")
def test_the_skills_of_a_preset_are_sent_in_full(admin, user, upstream):
    skill = skills.create(admin, "Use rhyme", readers=[user])
    preset = models.create(admin, meta={"skillIds": [skill.id]}, readers=[user])
    upstream.queue(reply.text("Hi"))

    ask(user.client(), "Hello", model=preset.id, skill_ids=[skill.id])

    assert system_prompt(upstream).count("Use rhyme") == 1


@pytest.mark.since("0.11.4")
def test_other_skills_are_listed_and_read_on_demand(admin, user, upstream):
    shared = skills.create(admin, "Use rhyme", description="For poems", readers=[user])
    private = skills.create(admin, "Use Latin", description="For mottos")
    calls = [reply.call("view_skill", {"id": each.id}) for each in (shared, private)]
    upstream.queue(reply.text(*calls), reply.text("Done"))

    answer = ask(user.client(), "A poem, please")

    listed = system_prompt(upstream)
    assert [text in listed for text in ("For poems", "Use rhyme", "For mottos")] == [True, False, False]
    assert "Use rhyme" in answer.tool_results[0]
    assert "Latin" not in answer.tool_results[1]


def test_code_that_looks_like_a_mention_reaches_the_model_unchanged(user, upstream):
    upstream.queue(reply.text("A loop"))

    ask(user.client(), "What is while (<$fh>) {}?")

    assert conversation(upstream.chat_requests()[0])[-1] == ("user", "What is while (<$fh>) {}?")


@pytest.mark.regression(29051, fixed_in="0.11.3", broken_in="0.11.1")  # Fixed in 0.11.2, which does not start.
def test_text_between_a_dollar_sign_and_an_angle_bracket_is_no_mention(user, upstream):
    question = "Is a fee <$5 better than one > $9?"
    upstream.queue(reply.text("Yes"))

    ask(user.client(), question)

    assert conversation(upstream.chat_requests()[0])[-1] == ("user", question)


@pytest.mark.regression(30045, fixed_in="0.11.4")
def test_a_picture_without_words_is_not_given_the_names_of_the_skills_as_its_question(admin, upstream):
    skill = skills.create(admin, name="Poetry")
    preset = models.create(admin, meta={"skillIds": [skill.id]})
    picture = {"url": samples.data_url(samples.png())}
    upstream.queue(reply.text("A grey square"))

    ask(admin.client(), "", model=preset.id, files=[{"type": "image", **picture}])

    assert upstream.chat_requests()[0]["messages"][-1]["content"] == [{"type": "image_url", "image_url": picture}]
