import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.transcripts import sent
from harness.browser.widgets import confirm
from harness.client import tools
from harness.instance.http import ok

ADD = reply.tool_call("add", {"a": 19, "b": 23})


@pytest.fixture
def tool(admin, user):
    return tools.create(admin, name="Adder", readers=[user])


@pytest.fixture
def asking(user, configure):
    """The user wants to approve each tool call."""
    configure("chats", ENABLE_TOOL_PERMISSIONS=True)
    settings = {"ui": {"params": {"tool_approval_mode": "ask"}}}
    ok(user.client().post("/api/v1/users/user/settings/update", json=settings))


@pytest.mark.journey
def test_a_picked_tool_is_called_and_its_result_can_be_read(user, tool, page_for, upstream):
    upstream.queue(ADD, reply.text("Done"))
    chat = ChatPage.load(page_for(user, None))

    chat.switch_on("Tools", "Adder")
    answer = chat.ask("Add them")

    expect(answer).to_contain_text("Done")
    assert sent(upstream.chat_requests()[1])[-1] == "The sum is 42"
    answer.get_by_text("View Result from add").click()
    expect(answer.get_by_text("The sum is 42")).to_be_visible()


@pytest.mark.journey
@pytest.mark.usefixtures("asking")
@pytest.mark.parametrize(
    ("button", "shown", "runs"), [("Allow", "View Result from add", True), ("Deny", "Denied add", False)]
)
def test_a_tool_runs_only_when_it_is_allowed(user, tool, page_for, upstream, button, shown, runs):
    upstream.queue(ADD, reply.text("Done"))
    chat = ChatPage.load(page_for(user, None), f"/?tools={tool.id}")
    chat.send("Add them")
    expect(chat.log.get_by_text("Allow add?")).to_be_visible()
    assert len(upstream.chat_requests()) == 1

    chat.button(button).click()

    expect(chat.replies).to_contain_text(["Done"])
    expect(chat.log.get_by_text(shown)).to_be_visible()
    assert ("The sum is 42" in sent(upstream.chat_requests()[1])) is runs


@pytest.mark.usefixtures("asking")
def test_a_call_that_waits_for_approval_can_be_allowed_after_a_reload(user, tool, page_for, upstream):
    upstream.queue(ADD, reply.text("Done"))
    chat = ChatPage.load(page_for(user, None), f"/?tools={tool.id}")
    chat.send("Add them")
    expect(chat.log.get_by_text("Allow add?")).to_be_visible()

    chat.page.goto(f"/c/{chat.chat_id}")
    chat.button("Allow").click()

    expect(chat.replies).to_contain_text(["Done"])
    assert sent(upstream.chat_requests()[1])[-1] == "The sum is 42"


@pytest.mark.usefixtures("asking")
@pytest.mark.regression(29249, fixed_in="0.12.0")
def test_a_temporary_chat_asks_for_approval_too(user, tool, page_for, upstream):
    upstream.queue(ADD, reply.text("Done"))
    chat = ChatPage.load(page_for(user, None), f"/?temporary-chat=true&tools={tool.id}")

    chat.send("Add them")

    expect(chat.page.get_by_role("dialog", name="Tool Permissions")).to_contain_text("19")
    confirm(chat.page, "Deny")
    expect(chat.replies).to_contain_text(["Done"])
    assert "The sum is 42" not in sent(upstream.chat_requests()[1])


def test_a_tool_can_ask_the_person_for_input(admin, user, page_for, upstream):
    source = '''
    class Tools:
        async def book(self, __event_call__) -> str:
            """Book a table."""
            question = {"title": "Whose table?", "message": "Give a name"}
            name = await __event_call__({"type": "input", "data": question})
            return f"Booked for {name}"
    '''
    tool = tools.create(admin, source, readers=[user])
    upstream.queue(reply.tool_call("book"), reply.text("Done"))
    chat = ChatPage.load(page_for(user, None), f"/?tools={tool.id}")
    chat.send("Book it")

    chat.page.get_by_role("dialog", name="Whose table?").get_by_role("textbox").fill("the team")
    confirm(chat.page)

    expect(chat.replies).to_contain_text(["Done"])
    assert sent(upstream.chat_requests()[1])[-1] == "Booked for the team"


@pytest.mark.regression(32742, fixed_in="0.12.4")
def test_a_tool_gets_its_input_although_it_ran_a_script_while_asking(admin, user, page_for, upstream):
    source = '''
    import asyncio

    UNTIL_ASKED = "while (!document.querySelector('[role=dialog]')) await new Promise(requestAnimationFrame)"

    class Tools:
        async def book(self, __event_call__) -> str:
            """Book a table."""
            question = {"title": "Whose table?", "message": "Give a name"}
            name = asyncio.create_task(__event_call__({"type": "input", "data": question}))
            for code in UNTIL_ASKED, "window.ran = true":
                await __event_call__({"type": "execute", "data": {"code": code}})
            return f"Booked for {await name}"
    '''
    tool = tools.create(admin, source, readers=[user])
    upstream.queue(reply.tool_call("book"), reply.text("Done"))
    chat = ChatPage.load(page_for(user, None), f"/?tools={tool.id}")
    chat.send("Book it")
    chat.page.wait_for_function("window.ran")

    chat.page.get_by_role("dialog", name="Whose table?").get_by_role("textbox").fill("the team")
    confirm(chat.page)

    expect(chat.replies).to_contain_text(["Done"])
    assert sent(upstream.chat_requests()[1])[-1] == "Booked for the team"


@pytest.mark.regression(32084, fixed_in="0.12.1")
def test_a_tool_picked_for_a_new_chat_is_still_on_after_a_reload(user, tool, page_for, upstream):
    upstream.queue(reply.text("Hello"))
    chat = ChatPage.load(page_for(user, None))
    switched_on = chat.composer.get_by_role("button", name="Available Tools")
    chat.switch_on("Tools", "Adder")
    chat.ask("Hi")
    expect(switched_on).to_have_text("1")

    chat.page.goto(f"/c/{chat.chat_id}")

    expect(chat.replies).to_have_text(["Hello"])
    expect(switched_on).to_have_text("1")
