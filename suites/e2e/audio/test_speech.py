"""Having a reply read aloud."""

import pytest
from playwright.sync_api import expect

from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.voice import Speaker
from harness.browser.widgets import toast
from harness.client import chats, config
from harness.fakes.media.speech import OTHER_VOICE, VOICE
from harness.instance.http import ok
from harness.wait import wait_for

# Shorter sentences would be joined into one request.
FIRST = "The ferry to the island leaves from the old harbour at nine."
SECOND = "Bring a warm coat, because the wind is cold on the open deck."
SPEECH = "**/api/v1/audio/speech"
SAVE = "**/api/v1/audio/config/update"


def open_reply(page_for, person, text=f"{FIRST} {SECOND}"):
    return ChatPage(page_for(person, f"/c/{chats.create(person, 'The ferry', 'When?', text).id}"))


@pytest.mark.journey
@pytest.mark.regression(31870, fixed_in="0.12.0")
def test_a_reply_is_read_sentence_by_sentence_in_ones_own_voice_and_speed(user, speech, page_for):
    own = {"voice": OTHER_VOICE, "defaultVoice": VOICE, "playbackRate": 1.5}
    ok(user.client().post("/api/v1/users/user/settings/update", json={"ui": {"audio": {"tts": own}}}))
    chat = open_reply(page_for, user, f"{FIRST.replace('ferry', '**ferry**')} {SECOND}")
    speaker = Speaker(chat.page)

    chat.press(SECOND, "Read Aloud")

    assert speaker.wait_for_clips(2) == [{"rate": 1.5, "muted": False}] * 2
    assert [(each.text, each.voice) for each in speech.spoken] == [(FIRST, OTHER_VOICE), (SECOND, OTHER_VOICE)]


@pytest.mark.regression(32446, fixed_in="0.12.3")
def test_reading_goes_on_after_a_sentence_that_was_slow_to_come(user, speech, page_for):
    chat, held = open_reply(page_for, user), []
    speaker = Speaker(chat.page)
    chat.page.route(
        SPEECH, lambda route: held.append(route) if SECOND in route.request.post_data else route.continue_()
    )
    chat.press(SECOND, "Read Aloud")
    speaker.wait_for_clips(1)

    wait_for(lambda: chat.input.is_visible() and held, what="the second request")[0].continue_()

    assert len(speaker.wait_for_clips(2)) == 2


@pytest.mark.regression(33023, fixed_in="0.12.4")
def test_a_failing_engine_ends_the_reading_at_once(instance, user, speech, page_for):
    instance.allow_traceback("_tts_openai", because="the engine fails")
    chat = open_reply(page_for, user)
    speaker = Speaker(chat.page)
    speech.fail("error", "/speech", times=1)

    chat.press(SECOND, "Read Aloud")
    expect(toast(chat.page, "External")).to_be_visible()
    chat.press(SECOND, "Read Aloud")

    speaker.wait_for_clips(2)
    assert [sent.json()["input"] for sent in speech.requests("/v1/audio/speech")] == [FIRST, FIRST, SECOND]


@pytest.mark.regression(30288, fixed_in="0.11.4")
def test_another_engine_comes_with_its_own_voice_and_model(admin, speech, configure, page_for):
    configure("audio", tts=speech.tts("mistral"))
    settings = Settings(page_for(admin, path_of("admin:audio")))
    engine = settings.field("Text-to-Speech Engine")
    expect(engine).to_have_value("mistral")

    # Choosing an engine saves too, with the same toast.
    with settings.page.expect_response(SAVE):
        engine.select_option("openai")
    expect(settings.dialog.get_by_placeholder("Select a voice")).to_have_value("alloy")
    with settings.page.expect_response(SAVE):
        settings.save()

    stored = config.read(admin.client(), "audio")["tts"]
    assert (stored["ENGINE"], stored["VOICE"], stored["MODEL"]) == ("openai", "alloy", "tts-1")
