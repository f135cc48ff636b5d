import csv
import re

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.sidebar import Sidebar
from harness.browser.transcripts import expect_thread
from harness.browser.widgets import icon_button
from harness.client import chats

# Each piece changes the tab's title if the page runs it.
HOSTILE = "<img src=x onerror=document.title='run'><script>document.title='run'</script>"


@pytest.fixture
def shown(user, page_for):
    """`shown(text)`: a stored chat with that reply, opened."""

    def show(text):
        return ChatPage(page_for(user, f"/c/{chats.create(user, 'A chat', 'Show me', text).id}"))

    return show


def test_markdown_that_is_streamed_in_pieces_becomes_its_elements(user, page_for, upstream):
    text = (
        "## Plan\n\n1. **Buy** leeks\n2. Cook\n\n> Slowly\n\n"
        "| Item | Price |\n|---|---|\n| Leek | 2 |\n\n[Recipe](/recipes/leek) with `salt`"
    )
    upstream.queue(reply.text(*re.findall(r"(?s).{1,7}", text)))
    chat = ChatPage(page_for(user))

    answer = chat.ask("Lunch?")

    expect(answer.get_by_role("heading", level=2)).to_have_text("Plan")
    expect(answer.get_by_role("listitem")).to_have_text(["Buy leeks", "Cook"])
    expect(answer.get_by_role("strong")).to_have_text("Buy")
    expect(answer.get_by_role("blockquote")).to_have_text("Slowly")
    expect(answer.get_by_role("row").last.get_by_role("cell")).to_have_text(["Leek", "2"])
    expect(answer.get_by_role("link", name="Recipe")).to_have_attribute("href", "/recipes/leek")
    expect(answer.get_by_role("code")).to_have_text("salt")
    expect_thread(user, chat.chat_id, "Lunch?", text)


def test_formulas_are_typeset_and_prices_are_not(shown):
    chat = shown("Inline $a^2$ and \\(b_1\\) here.\n\n$$\n\\frac{1}{2}\n$$\n\nIt costs $5 or $10.")

    expect(chat.formulas).to_have_text(["a^2", "b_1", "\\frac{1}{2}"])
    expect(chat.replies).to_contain_text(["It costs $5 or $10."])


@pytest.mark.regression(31901, fixed_in="0.12.0")
def test_a_formula_beside_a_dash_is_typeset(shown):
    chat = shown("The area\N{EM DASH}$r^2$\N{EM DASH}grows.")

    expect(chat.formulas).to_have_text(["r^2"])


@pytest.mark.regression(31869, fixed_in="0.12.0")
def test_single_line_breaks_show_in_a_chat_that_is_opened_by_its_address(shown):
    chat = shown("Roses are red\nViolets are blue")

    expect(chat.replies.first).to_have_text(re.compile(r"red *\n *Violets"), use_inner_text=True)


@pytest.mark.regression(32739, fixed_in="0.12.4")
def test_formatting_adds_no_spaces(shown):
    chat = shown("Soup/**hot**/*thick*/~~cold~~/[recipe](/notes)")

    expect(chat.replies).to_have_text(["Soup/hot/thick/cold/recipe"])


@pytest.mark.regression(31542, fixed_in="0.12.0")
def test_tildes_fence_a_code_block(shown):
    chat = shown("Try:\n\n~~~sh\necho 1\n~~~")

    expect(chat.replies).to_contain_text(["echo 1"])
    expect(chat.code).to_have_text("echo 1")


@pytest.mark.regression(31902, fixed_in="0.12.0")
def test_a_web_address_is_shown_and_linked_as_written(shown):
    address = "https://recipes.test/find?dish=soup&page=2"
    links = shown(f"See {address} or <{address}>").replies.get_by_role("link")

    expect(links).to_have_text([address] * 2)
    assert [link.get_attribute("href") for link in links.all()] == [address] * 2


def test_a_mermaid_block_becomes_a_diagram(shown):
    chat = shown("```mermaid\ngraph LR\n  Leek --> Soup\n```")

    expect(chat.replies.get_by_role("document")).to_contain_text("Soup")
    expect(chat.replies.first).not_to_contain_text("-->")


def test_a_table_can_be_saved_as_csv(shown):
    chat = shown("| Item | Price |\n|---|---|\n| Leek, large | 2 |")
    chat.replies.get_by_role("table").hover()

    with chat.page.expect_download() as download:
        icon_button(chat.replies, "Export to CSV").click()

    rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert list(rows) == [["Item", "Price"], ["Leek, large", "2"]]


@pytest.mark.parametrize(
    "thought",
    [[reply.reasoning("Not Milan")], ["<think>", "Not Milan", "</think>"]],
    ids=["reasoning-field", "think-tags"],
)
def test_reasoning_is_folded_away_from_the_answer(user, page_for, upstream, thought):
    hold = reply.Hold()
    upstream.queue(reply.text(*thought[:2], hold, *thought[2:], "Rome"))
    chat = ChatPage(page_for(user))

    chat.send("Italy?")
    expect(chat.replies).to_contain_text(["Thinking..."])
    hold.release()

    expect(chat.replies).to_contain_text(["Rome"])
    expect(chat.log.get_by_text("Not Milan")).to_be_hidden()
    chat.log.get_by_role("button", name="Thought").click()
    expect(chat.log.get_by_text("Not Milan")).to_be_visible()
    expect_thread(user, chat.chat_id, "Italy?", "Rome")


def test_markup_in_a_question_a_reply_and_a_title_stays_text(user, page_for):
    saved = chats.create(user, HOSTILE, f"Asked {HOSTILE}", f"Answered {HOSTILE}")

    chat = ChatPage(page_for(user, f"/c/{saved.id}"))

    expect(chat.messages).to_contain_text([f"Asked {HOSTILE}", f"Answered {HOSTILE}"])
    expect(chat.title).to_have_text(HOSTILE)
    expect(Sidebar.open(chat.page).titles).to_have_text([HOSTILE])
    expect(chat.page).to_have_title(re.compile("^<img"))


def test_markup_in_a_provider_error_stays_text(user, page_for, upstream):
    upstream.queue(reply.error(400, HOSTILE))
    chat = ChatPage(page_for(user))

    chat.send("Hello")

    expect(chat.replies).to_contain_text([HOSTILE])


def test_a_link_in_a_reply_cannot_hold_a_script(shown):
    chat = shown("[Good](/notes) and [bad](javascript:document.title='run')")

    expect(chat.replies.get_by_text("Good")).to_have_attribute("href", "/notes")
    expect(chat.replies).to_contain_text(["bad"])
    links = chat.replies.get_by_role("link").evaluate_all("links => links.map(link => link.protocol)")
    assert set(links) == {"http:"}
