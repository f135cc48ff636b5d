import csv
import json

import pytest
from playwright.sync_api import expect

from harness.browser.settings import Settings, path_of
from harness.browser.widgets import toast
from harness.client import chats, config


def download(settings, button):
    with settings.page.expect_download() as started:
        settings.button(button).click()
    return started.value.path()


@pytest.mark.journey
def test_an_exported_config_undoes_a_later_change(admin, page_for, configure):
    configure("admin", RESPONSE_WATERMARK="Before")
    settings = Settings(page_for(admin, path_of("admin:db")))
    exported = download(settings, "Export Config")
    config.change(admin.client(), "admin", RESPONSE_WATERMARK="After")

    with settings.page.expect_file_chooser() as chooser:
        settings.button("Import Config").click()
    chooser.value.set_files(exported)

    expect(toast(settings.page, "Config imported successfully")).to_be_visible()
    assert config.read(admin.client(), "admin")["RESPONSE_WATERMARK"] == "Before"


def test_the_user_export_keeps_a_name_with_commas_and_quotes_in_one_cell(admin, make_user, page_for):
    person = make_user(name='Desk "B", upstairs')
    settings = Settings(page_for(admin, path_of("admin:db")))

    rows = list(csv.DictReader(download(settings, "Users").read_text().splitlines()))

    assert len(rows) == 3
    assert {"id": person.id, "name": person.name, "email": person.email, "role": "user"} in rows


def test_the_chat_export_holds_everyones_chats(admin, user, page_for):
    chats.create(admin, "Mine")
    chats.create(user, "Theirs")
    settings = Settings(page_for(admin, path_of("admin:db")))

    exported = json.loads(download(settings, "All Chats").read_bytes())

    assert {chat["title"]: chat["user_id"] for chat in exported} == {"Mine": admin.id, "Theirs": user.id}
