"""A Pipelines server in the admin's settings and in a chat."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.chat import ChatPage
from harness.browser.settings import Settings, path_of
from harness.browser.widgets import toast
from harness.client import connections
from harness.fakes.models.pipelines import PIPE, Pipeline, Pipelines

SOURCE = b"class Pipeline:\n    pass\n"


def to_roses(body):
    last = body["messages"][-1]
    last["content"] = last["content"].replace("A poem", "About roses")


@pytest.mark.journey
def test_one_pipeline_is_deleted_and_another_uploaded(instance, admin, page_for, fake):
    connections.add(instance, pipelines := fake(Pipelines))
    settings = Settings(page_for(admin, path_of("admin:pipelines")))
    expect(settings.field("Scheme")).to_have_value("ABAB")

    settings.button("Delete").click()
    expect(settings.dialog.get_by_text("Pipelines Not Detected")).to_be_visible()
    with settings.page.expect_file_chooser() as chooser:
        settings.dialog.get_by_text("Select a .py file").click()
    chooser.value.set_files({"name": "rhyme.py", "mimeType": "text/x-python", "buffer": SOURCE})
    settings.button("Upload").click()

    expect(toast(settings.page, "Pipeline downloaded successfully")).to_be_visible()
    expect(settings.dialog.get_by_role("option", name="rhyme")).to_be_attached()
    assert {id_: each.source for id_, each in pipelines.installed.items()} == {"rhyme": SOURCE}


@pytest.mark.journey
def test_a_pipe_answers_a_question_that_a_filter_has_rewritten(instance, user, page_for, fake):
    pipelines = fake(Pipelines)
    pipelines.install("topic", Pipeline(["*"], inlet=to_roses))
    connections.add(instance, pipelines)
    pipelines.queue(reply.text("Roses are red", when="About roses"))
    chat = ChatPage(page_for(user))

    chat.choose_model(PIPE)

    expect(chat.ask("A poem")).to_have_text("Roses are red")
    expect(chat.messages.first).to_contain_text("A poem")
