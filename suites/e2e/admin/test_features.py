"""What an admin's settings do for other people."""

import pytest
from playwright.sync_api import expect

from harness import reply
from harness.browser.settings import Settings, path_of
from harness.chat import ask
from harness.client import actors, files, groups, retrieval
from harness.instance.http import ok


def test_a_banner_is_shown_to_users(admin, user, page_for, preserve):
    preserve("banners", "admin")
    settings = Settings(page_for(admin, path_of("admin:general")))

    settings.button("Add banner").click()
    settings.dialog.get_by_role("combobox", name="Type").select_option("warning")
    settings.dialog.get_by_role("textbox", name="Content", exact=True).fill("Closed on **Friday**")
    settings.save()

    expect(page_for(user).get_by_text("Closed on Friday")).to_be_visible()
    [banner] = ok(user.client().get("/api/v1/configs/banners"))
    assert (banner["type"], banner["content"]) == ("warning", "Closed on **Friday**")


def test_turning_notes_off_takes_them_out_of_the_sidebar(admin, user, page_for, preserve):
    preserve("admin")
    settings = Settings(page_for(admin, path_of("admin:general")))
    notes = settings.page.get_by_role("link", name="Notes")
    expect(notes).to_be_visible()

    settings.switch("Notes").uncheck()
    settings.save()

    expect(notes).to_be_hidden()
    assert ok(user.client().get("/api/config"))["features"]["enable_notes"] is False


def test_people_who_sign_up_get_the_chosen_role_and_group(admin, instance, page_for, preserve):
    preserve("admin")
    group = groups.create(admin, "Newcomers")
    settings = Settings(page_for(admin, path_of("admin:authentication")))

    settings.switch("New Sign Ups").check()
    settings.field("Default User Role").select_option("user")
    settings.field("Default Group").select_option(label="Newcomers")
    settings.save()
    form = {"name": "Newcomer", "email": actors.new_email(), "password": actors.PASSWORD}
    session = ok(instance.anonymous().post("/api/v1/auths/signup", json=form))

    assert session["role"] == "user"
    assert [each["id"] for each in ok(admin.client().get(f"/api/v1/users/{session['id']}/groups"))] == [group.id]


def test_a_pending_person_reads_the_admins_message(admin, make_user, page_for, preserve):
    preserve("admin")
    settings = Settings(page_for(admin, path_of("admin:authentication")))

    settings.field("Pending User Overlay Title").fill("Nearly there")
    settings.field("Pending User Overlay Content").fill("Ask at the front desk.")
    settings.save()

    page = page_for(make_user("pending"))
    expect(page.get_by_text("Nearly there")).to_be_visible()
    expect(page.get_by_text("Ask at the front desk.")).to_be_visible()


def test_titles_come_from_the_chosen_task_model_and_tags_are_off(admin, user, page_for, preserve, upstream):
    preserve("tasks", "chats")
    upstream.queue(reply.text("Soup"))
    settings = Settings(page_for(admin, path_of("admin:interface")))

    settings.field("External Task Model").select_option("second")
    settings.switch("Tags Generation").uncheck()
    settings.save()
    ask(user.client(), "What is for lunch?", tasks=True)

    assert [request["model"] for request in upstream.task_requests("title")] == ["second"]
    assert upstream.task_requests("tags") == []


@pytest.mark.since("0.12.4")
def test_a_hidden_control_is_gone_for_users(admin, user, page_for, preserve):
    preserve("tasks", "chats")
    theirs = Settings(page_for(user, path_of("interface")))
    expect(theirs.switch("Widescreen Mode")).to_be_visible()
    settings = Settings(page_for(admin, path_of("admin:interface")))

    settings.button("Visible controls").click()
    settings.dialog.get_by_role("group").get_by_text("Settings", exact=True).click()
    settings.switch("Widescreen Mode").uncheck()
    settings.save()
    theirs.page.goto(path_of("interface"))

    expect(theirs.switch("Chat Bubble UI")).to_be_visible()
    expect(theirs.switch("Widescreen Mode")).to_be_hidden()


def test_the_chunk_size_decides_how_a_file_is_split(admin, user, page_for, preserve):
    preserve("retrieval")
    first, second = "Bees dance to give directions.", "Goats climb trees for fruit."
    settings = Settings(page_for(admin, path_of("admin:documents")))

    settings.field("Chunk Size").fill("40")
    settings.field("Chunk Overlap").fill("0")
    settings.save()
    file = files.upload(user, "animals.txt", f"{first}\n\n{second}")

    assert sorted(retrieval.search(user, file.collection)) == [first, second]


def test_only_the_allowed_file_types_can_be_uploaded(admin, user, page_for, preserve):
    preserve("retrieval")
    settings = Settings(page_for(admin, path_of("admin:documents")))

    settings.field("Allowed File Extensions").fill("md, txt")
    settings.save()

    assert files.text(user, files.upload(user, "notes.txt", "Allowed")) == "Allowed"
    refused = user.client().post("/api/v1/files/", files={"file": ("table.csv", b"a,b")})
    assert refused.status_code == 400
    assert "csv is not allowed" in refused.text


def test_a_web_search_goes_to_the_engine_that_was_entered(admin, page_for, preserve, listener):
    preserve("retrieval")
    hit = {"link": f"{listener.url}/bees", "title": "Bees", "snippet": "Bees dance."}
    settings = Settings(page_for(admin, path_of("admin:web")))

    settings.switch("Web Search").check()
    settings.field("Web Search Engine").select_option("external")
    settings.dialog.get_by_placeholder("External Web Search URL").fill(listener.route("POST", "/search", [hit]))
    settings.dialog.get_by_placeholder("External Web Search API Key").fill("search-key")
    settings.switch("Bypass Web Loader").check()
    settings.save()
    admin.client().post(f"{retrieval.URL}/process/web/search", json={"queries": ["bees"]})

    search = listener.wait_for("/search")
    assert (search.json()["query"], search.headers["authorization"]) == ("bees", "Bearer search-key")
