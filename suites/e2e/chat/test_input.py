import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import sent
from harness.browser.widgets import confirm, dialog
from harness.client import chats, prompts


def test_a_slash_command_inserts_its_prompt_with_the_name_filled_in(admin, user, page_for, upstream):
    prompts.create(admin, "Cook for {{USER_NAME}}", "A recipe", command="recipe", readers=[user])
    upstream.queue(reply.text("Soup"))
    chat = ChatPage(page_for(user))

    chat.input.press_sequentially("/reci")
    chat.page.get_by_role("button", name="A recipe").click()
    expect(chat.input).to_have_text(f"Cook for {user.name}")
    chat.send_button.click()

    expect(chat.replies).to_have_text(["Soup"])
    assert sent(upstream.chat_requests()[0]) == [f"Cook for {user.name}"]


@pytest.mark.journey
def test_a_prompt_asks_for_its_variables(admin, user, page_for, upstream):
    prompts.create(admin, "Cook {{dish}} tonight", "A recipe", command="recipe", readers=[user])
    upstream.queue(reply.text("Gladly"))
    chat = ChatPage(page_for(user))

    chat.input.press_sequentially("/reci")
    chat.page.get_by_role("button", name="A recipe").click()
    dialog(chat.page).get_by_role("textbox").fill("leek soup")
    confirm(chat.page, "Save")
    expect(chat.input).to_have_text("Cook leek soup tonight")
    chat.send_button.click()

    expect(chat.replies).to_have_text(["Gladly"])
    assert sent(upstream.chat_requests()[0]) == ["Cook leek soup tonight"]


def test_the_status_command_shows_the_chats_id(user, page_for):
    saved = chats.create(user)
    chat = ChatPage(page_for(user, f"/c/{saved.id}"))

    chat.input.press_sequentially("/stat")
    chat.page.get_by_role("button", name="Status:").click()

    expect(chat.page.get_by_role("button", name=saved.id)).to_be_visible()
    expect(chat.input).to_have_text("")


def test_pasted_lines_are_sent_as_they_were(user, page_for, upstream, clipboard):
    text = "Is 1 < 2 & 3 > 2?\nПривет, 世界 🙂"
    clipboard.write(text)
    upstream.queue(reply.text("Yes"))
    chat = ChatPage(page_for(user))

    chat.input.press("ControlOrMeta+v")
    chat.send_button.click()

    expect(chat.replies).to_have_text(["Yes"])
    assert sent(upstream.chat_requests()[0]) == [text]


@pytest.mark.parametrize(
    "draft",
    [
        "Half a thought",
        pytest.param("Dear {{name}}, hello", marks=pytest.mark.regression(32650, fixed_in="0.12.4")),
    ],
    ids=["plain", "placeholder"],
)
def test_a_draft_survives_a_reload(user, page_for, draft):
    chat = ChatPage(page_for(user, f"/c/{chats.create(user).id}"))
    chat.input.fill(draft)
    # Nothing on the page shows that a draft has been put aside.
    chat.page.wait_for_function("text => JSON.stringify(sessionStorage).includes(text)", arg=draft)

    chat.page.reload()

    expect(chat.input).to_have_text(draft)
    expect(chat.page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.secure_context
@pytest.mark.regression(31363, fixed_in="0.12.0")
def test_a_prompt_takes_the_clipboard_with_its_dollar_signs(admin, user, page_for, clipboard):
    prompts.create(admin, "Explain {{CLIPBOARD}} please", "A command", command="shell", readers=[user])
    clipboard.write("echo $$")
    chat = ChatPage.load(page_for(user, None))

    chat.input.press_sequentially("/shel")
    chat.page.get_by_role("button", name="A command").click()

    expect(chat.input).to_have_text("Explain echo $$ please")


@pytest.mark.regression(32355, fixed_in="0.12.1")
def test_explain_quotes_the_selected_text_with_its_dollar_signs(user, page_for):
    saved = chats.create(user, "Patterns", "Which?", "Write $& there\n\nThat is all")
    chat = ChatPage.load(page_for(user, None), f"/c/{saved.id}")

    chat.replies.get_by_text("Write").click(click_count=3)
    chat.page.get_by_role("button", name="Explain").click()

    expect(chat.input).to_contain_text("Write $& there")
