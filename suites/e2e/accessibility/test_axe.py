"""axe-core on the main pages. Only a rule that a page does not break in the pinned release fails a test."""

import tomllib
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from harness.client import channels, chats, models, notes

KNOWN = tomllib.loads(Path(__file__).with_name("known_violations.toml").read_text())
OPTIONS = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"],
    "resultTypes": ["violations"],
    # Its verdict depends on how far a fade has come, and it takes most of the time.
    "rules": {"color-contrast": {"enabled": False}},
}

# Each page's address, and a text that it shows once it has loaded.
PAGES = {
    "sign-in": ("/auth", "Sign in to Open WebUI"),
    "new-chat": ("/", "Suggested"),
    "chat": ("/c/{chat}", "Hello to you"),
    "settings": ("/?settings=general", "System Prompt"),
    "notes": ("/notes", "A note"),
    "note": ("/notes/{note}", "Some text"),
    "channel": ("/channels/{channel}", "Welcome"),
    "calendar": ("/calendar", "Today"),
    "models": ("/workspace/models", "A preset"),
    "users": ("/admin/users/overview", "owner@example.com"),
}


@pytest.fixture
def ids(configure, admin):
    configure("admin", ENABLE_CHANNELS=True)
    channel = channels.create(admin)
    channel.post(admin, "Welcome")
    models.create(admin)
    return {"chat": chats.create(admin).id, "note": notes.create(admin).id, "channel": channel.id}


@pytest.mark.since("0.12.4")
@pytest.mark.parametrize("name", PAGES)
def test_a_page_breaks_no_further_accessibility_rule(name, admin, ids, page_for):
    address, loaded = PAGES[name]
    page = page_for(None if name == "sign-in" else admin, address.format(**ids))
    expect(page.get_by_text(loaded, exact=True).first).to_be_visible()

    results = Axe().run(page, options=OPTIONS).response

    assert results["passes"]
    new = [
        f"{each['id']}: {each['help']}, as in {each['nodes'][0]['html']:.200}"
        for each in results["violations"]
        if each["id"] not in KNOWN[name]
    ]
    assert not new, "\n".join(new)
