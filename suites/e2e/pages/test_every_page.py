"""Every page of the frontend, for those who may see it and for someone who may not.

A test loads the app once, and then follows a link to each page of a section.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

import pytest
from playwright.sync_api import Locator, Page, expect

from harness.browser.auth import AuthPage
from harness.browser.chat import ChatPage
from harness.browser.navigation import follow
from harness.client import (
    automations,
    channels,
    chats,
    folders,
    functions,
    groups,
    knowledge,
    models,
    notes,
    prompts,
    skills,
    tools,
)
from harness.instance.http import ok
from harness.plugin.markers import not_applicable

WORKSPACE = ["models", "knowledge", "prompts", "skills", "tools"]
PERMISSIONS = [*(f"workspace.{area}" for area in WORKSPACE), "features.automations"]


def role(kind, name, **state):
    return lambda page: page.get_by_role(kind, name=name, exact=True, **state)


def text(words):
    return lambda page: page.get_by_text(words, exact=True)


def box(placeholder):
    return lambda page: page.get_by_placeholder(placeholder, exact=True)


def listed(name):
    """A row's link. In earlier releases the whole row is a button."""
    return lambda page: role("link", name)(page).or_(text(name)(page.get_by_role("button")).first)


def titled(title):
    """A dialog by the title that it shows. Before 0.12.1, none has a name."""
    return lambda page: page.get_by_role("dialog").filter(has=text(title)(page))


def folder_menu(page):
    # Before 0.12.4, the menu's wrappers are buttons of the same name.
    return page.get_by_role("button").and_(page.get_by_label("Folder options"))


def message_box(page):
    return ChatPage(page).input


@dataclass(frozen=True)
class Stop:
    # As in `src/routes`.
    route: str
    shows: Callable[[Page], Locator]
    # What to open, if that is not the route. Names in braces are ids from `furnish`.
    address: str | None = None
    # Where it redirects.
    leads_to: str | None = None
    # What the element holds, if it is a field.
    value: str | None = None
    # Where Escape leads, if the page is a dialog that lets no click through.
    closes_to: str | None = None
    since: str = "0"

    def path(self, ids):
        return (self.address or self.route).format(**ids)


USERS, RANKS = role("button", "Add User"), role("columnheader", "Rating")
ANALYTICS = role("heading", "Analytics")
SECTIONS = {
    "admin": [
        Stop("/admin", USERS, leads_to="/admin/users/overview"),
        Stop("/admin/users", USERS, leads_to="/admin/users/overview"),
        Stop("/admin/users/[tab]", box("Search Groups"), "/admin/users/groups"),
        Stop("/admin/evaluations", RANKS, leads_to="/admin/evaluations/leaderboard"),
        Stop("/admin/evaluations/[tab]", text("No feedback found"), "/admin/evaluations/feedback"),
        Stop("/admin/functions", listed("A function")),
        Stop("/admin/functions/create", box("Function Name"), value=""),
        Stop("/admin/functions/edit", box("Function Name"), "/admin/functions/edit?id={function}", value="A function"),
        Stop("/workspace/functions/create", box("Function Name"), leads_to="/admin/functions/create"),
    ],
    "admin settings": [
        Stop("/admin/settings", role("switch", "Community Sharing"), leads_to="/", closes_to="/"),
        Stop("/admin/settings/[tab]", role("heading", "Speech-to-Text"), "/admin/settings/audio", "/", closes_to="/"),
        Stop("/admin/analytics", ANALYTICS, leads_to="/", closes_to="/"),
        Stop("/admin/analytics/[tab]", ANALYTICS, "/admin/analytics/overview", "/", closes_to="/"),
    ],
    "playground": [
        Stop("/playground", role("textbox", "Enter a user message here")),
        Stop("/playground/completions", role("textbox", "You're a helpful assistant.")),
        Stop("/playground/images", text("Generated images will appear here")),
    ],
    "workspace": [
        Stop("/workspace", box("Search Models"), leads_to="/workspace/models"),
        Stop("/workspace/models", text("A preset")),
        Stop("/workspace/models/create", box("Model Name"), value=""),
        Stop("/workspace/models/edit", box("Model Name"), "/workspace/models/edit?id={model}", value="A preset"),
        Stop("/workspace/knowledge", text("Manuals")),
        Stop("/workspace/knowledge/create", titled("Create a knowledge base")),
        Stop(
            "/workspace/knowledge/[id]",
            role("textbox", "Knowledge Name"),
            "/workspace/knowledge/{knowledge}",
            value="Manuals",
        ),
        Stop("/workspace/prompts", text("A prompt")),
        Stop("/workspace/prompts/create", titled("Create Prompt")),
        Stop(
            "/workspace/prompts/[id]", role("textbox", "Prompt Name"), "/workspace/prompts/{prompt}", value="A prompt"
        ),
        Stop("/workspace/skills", text("Rhyming")),
        Stop("/workspace/skills/create", box("Skill Name"), value=""),
        Stop("/workspace/skills/edit", box("Skill Name"), "/workspace/skills/edit?id={skill}", value="Rhyming"),
        Stop("/workspace/tools", box("Search Tools")),
        Stop("/workspace/tools/create", box("Tool Name"), value=""),
        Stop("/workspace/tools/edit", box("Tool Name"), "/workspace/tools/edit?id={tool}", value="A tool"),
    ],
    "features": [
        Stop("/notes", listed("A note")),
        Stop("/notes/new", role("dialog", "Create a new note"), closes_to="/notes", since="0.12.0"),
        Stop("/automations", listed("Digest")),
        Stop("/automations/[id]", text("Sum up the day"), "/automations/{automation}"),
        Stop("/channels/[id]", text("Welcome"), "/channels/{channel}"),
        Stop("/calendar", role("button", "Today")),
        # Last, since a refused note redirects a second time, which would cancel the way to a next page.
        Stop("/notes/[id]", text("Some text"), "/notes/{note}"),
    ],
    "chats": [
        Stop("/", message_box),
        Stop("/c/[id]", text("Hello to you"), "/c/{chat}"),
        Stop("/s/[id]", text("Hello to you"), "/s/{share}"),
        Stop("/folders/[folderId]", folder_menu, "/folders/{folder}"),
        Stop("/home", role("link", "Calendar")),
        # With a video's id, this page would point the app at YouTube.
        Stop("/watch", message_box, leads_to="/"),
        Stop(
            "/channels/[id]/encrypted",
            role("heading", "Encrypted chat ended"),
            "/channels/{channel}/encrypted",
            since="0.12.3",
        ),
    ],
}
WITH_TESTS_OF_THEIR_OWN = ["/auth", "/error"]


@pytest.fixture
def furnish(configure, admin):
    """`furnish(section, owner)`: makes the things that the section's pages show, and gives their ids."""

    def channel_of(owner):
        configure("admin", ENABLE_CHANNELS=True)
        channel = channels.create(admin, writers=[owner])
        channel.post(admin, "Welcome")
        return channel.id

    def make(section, owner):
        match section:
            case "admin":
                return {"function": functions.create(admin, "class Filter:\n    pass", active=False).id}
            case "workspace":
                return {
                    "model": models.create(owner).id,
                    "knowledge": knowledge.create(owner, "Manuals").id,
                    "prompt": prompts.create(owner).id,
                    "skill": skills.create(owner, name="Rhyming").id,
                    "tool": tools.create(owner).id,
                }
            case "features":
                automation = automations.create(owner, "Digest", "Sum up the day").id
                return {"note": notes.create(owner).id, "automation": automation, "channel": channel_of(owner)}
            case "chats":
                chat = chats.create(owner)
                share = ok(owner.client().post(f"{chat.url}/share"))["share_id"]
                return {
                    "chat": chat.id,
                    "share": share,
                    "folder": folders.create(owner).id,
                    "channel": channel_of(owner),
                }
        return {}

    return make


@pytest.fixture
def stops(target):
    return lambda section: [stop for stop in SECTIONS[section] if target.has(stop.since)]


def test_the_table_names_every_page_of_the_pinned_release(target):
    if not target.is_pinned_release:
        not_applicable("another release may have other pages")
    routes = target.code.source / "src" / "routes"
    folders_of_pages = (file.parent.relative_to(routes).parts for file in routes.rglob("+page.svelte"))

    pages = ["/" + "/".join(part for part in parts if part != "(app)") for parts in folders_of_pages]

    named = [stop.route for section in SECTIONS.values() for stop in section]
    assert sorted(pages) == sorted(named + WITH_TESTS_OF_THEIR_OWN)


@pytest.mark.parametrize(
    ("section", "who"),
    [
        *((section, "admin") for section in SECTIONS),
        ("workspace", "user"),
        ("features", "user"),
        ("chats", "user"),
    ],
)
def test_the_pages_of_a_section_show_their_content(section, who, make_user, furnish, stops, page_for):
    person = make_user(who)
    groups.permit(person, *PERMISSIONS)
    ids = furnish(section, person)
    page = page_for(person, "/playground/images" if section == "chats" else "/home")

    for stop in stops(section):
        follow(page, stop.path(ids))

        expect(stop.shows(page), f"{stop.route} shows its content").to_be_visible()
        expect(page).to_have_url(stop.leads_to or stop.path(ids))
        if stop.value is not None:
            expect(stop.shows(page)).to_have_value(stop.value)

        # What a page leaves on the screen must not pass for the next one.
        if stop.closes_to:
            page.keyboard.press("Escape")
            expect(page.get_by_role("dialog")).to_have_count(0)
            expect(page).to_have_url(stop.closes_to)
        follow(page, "/home?between")
        if stop.route != "/home":
            expect(stop.shows(page)).to_be_hidden()


@pytest.mark.parametrize(
    "section",
    [
        "admin",
        "admin settings",
        "workspace",
        pytest.param("features", marks=pytest.mark.regression(32834, fixed_in="0.12.4")),
    ],
)
def test_a_user_without_the_right_is_sent_to_the_chat(section, instance, user, configure, furnish, stops, page_for):
    # The things are their own, so that only the right to the section is missing.
    group = groups.permit(user, *PERMISSIONS)
    ids = furnish(section, user)
    ok(instance.client().delete(f"{group.url}/delete"))
    configure("permissions", features={"notes": False, "calendar": False, "channels": False})
    page = page_for(user)
    expect(message_box(page)).to_be_visible()

    for stop in stops(section):
        follow(page, stop.path(ids))

        expect(page, f"{stop.route} is left").to_have_url("/")
        expect(message_box(page)).to_be_visible()
        expect(page.get_by_role("dialog")).to_have_count(0)


@pytest.mark.parametrize("section", ["chats", "playground"])
def test_someone_signed_out_is_asked_to_sign_in_first(section, user, furnish, stops, page_for):
    ids = furnish(section, user)
    auth = AuthPage(page_for(None, "/auth"))

    for stop in stops(section):
        follow(auth.page, stop.path(ids))

        expect(auth.page).to_have_url(f"/auth?redirect={quote(stop.leads_to or stop.path(ids), safe='')}")
        expect(auth.sign_in_button).to_be_visible()


def test_someone_signed_in_is_led_past_the_sign_in_page(user, page_for):
    page = page_for(user, "/auth?redirect=/notes")

    expect(page.get_by_placeholder("Search Notes")).to_be_visible()
    expect(page).to_have_url("/notes")


def test_the_error_page_shows_only_while_the_server_does_not_answer(user, page_for):
    page = page_for(user, None)
    page.route("**/api/config", lambda route: route.fulfill(status=503, json={"detail": "Starting"}))

    page.goto("/")
    expect(page.get_by_text("Backend Required")).to_be_visible()
    expect(page).to_have_url("/error")

    page.unroute("**/api/config")
    page.reload()
    expect(message_box(page)).to_be_visible()
    expect(page).to_have_url("/")


def test_an_unknown_address_says_that_it_was_not_found(user, page_for):
    page = page_for(user, "/no/such/page")

    expect(page.get_by_text("404: Not Found")).to_be_visible()


def test_a_user_is_offered_only_the_part_of_the_workspace_that_is_theirs(user, page_for):
    groups.permit(user, "workspace.prompts", "workspace.skills")
    page = page_for(user)

    page.get_by_role("link", name="Workspace").click()

    expect(page).to_have_url("/workspace/prompts")
    tabs = page.get_by_role("main").get_by_role("navigation").get_by_role("link")
    expect(tabs).to_have_text([re.compile("Prompts"), re.compile("Skills")])
    tabs.last.click()
    expect(page.get_by_placeholder("Search Skills")).to_be_visible()
