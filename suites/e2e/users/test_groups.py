import pytest
from playwright.sync_api import expect

from harness.browser.admin import GroupsPage, members
from harness.browser.widgets import confirm, dialog, toast
from harness.client import config, groups
from harness.instance.http import ok
from harness.wait import wait_for


@pytest.fixture
def open_groups(admin, page_for):
    return lambda: GroupsPage(page_for(admin, GroupsPage.PATH))


def may(person, permission):
    area, switch = permission.split(".")
    return ok(person.client().get("/api/v1/auths/"))["permissions"][area][switch]


def test_a_new_group_is_listed_and_stored(admin, open_groups):
    screen = open_groups()

    screen.page.get_by_role("button", name="New Group").click()
    dialog(screen.page).get_by_placeholder("Group Name").fill("Crew")
    dialog(screen.page).get_by_placeholder("Group Description").fill("All hands")
    confirm(screen.page, "Save")

    expect(screen.row("Crew")).to_contain_text("All hands")
    [group] = ok(admin.client().get("/api/v1/groups/"))
    assert (group["name"], group["description"]) == ("Crew", "All hands")


def test_members_gain_and_lose_the_groups_permissions(admin, make_user, open_groups):
    leaver, joiner = make_user(), make_user()
    groups.create(admin, "Crew", members=[leaver], permissions=["workspace.prompts"])
    editor = open_groups().edit("Crew", "Users")
    joins = editor.get_by_role("checkbox", name=joiner.name, exact=True)
    expect(joins).to_be_visible()

    # The list is fetched again with the members first, which moves its rows.
    with editor.page.expect_request_finished(lambda request: "/api/v1/users/?" in request.url):
        joins.click()
    expect(editor.page.get_by_text(members(2))).to_be_visible()
    editor.get_by_role("checkbox", name=leaver.name, exact=True).click()

    expect(editor.page.get_by_text(members(1))).to_be_visible()
    assert (may(leaver, "workspace.prompts"), may(joiner, "workspace.prompts")) == (False, True)


@pytest.mark.journey
def test_a_permission_opens_the_workspace_to_members_alone(admin, make_user, page_for, open_groups):
    member, outsider = make_user(), make_user()
    groups.create(admin, "Crew", members=[member])
    screen = open_groups()

    screen.edit("Crew", "Permissions").get_by_role("switch", name="Prompts Access").check()
    confirm(screen.page, "Save")
    expect(toast(screen.page, "Group updated successfully")).to_be_visible()
    page = page_for(member)
    page.get_by_role("link", name="Workspace").click()

    expect(page.get_by_role("main").get_by_role("navigation").get_by_role("link")).to_have_text(["Prompts 0"])
    assert not may(outsider, "workspace.prompts")


def test_renaming_a_group_keeps_its_members_and_permissions(admin, user, open_groups):
    groups.create(admin, "Crew", members=[user], permissions=["workspace.prompts"])
    screen = open_groups()

    screen.edit("Crew").get_by_placeholder("Group Name").fill("Staff")
    confirm(screen.page, "Save")

    expect(screen.row("Staff")).to_contain_text(members(1))
    assert may(user, "workspace.prompts")


def test_deleting_a_group_takes_its_permissions_away(admin, user, open_groups):
    groups.create(admin, "Crew", members=[user], permissions=["workspace.prompts"])
    assert may(user, "workspace.prompts")
    screen = open_groups()

    screen.edit("Crew").get_by_role("button", name="Delete").click()
    confirm(screen.page)

    expect(screen.page.get_by_text("No groups found")).to_be_visible()
    assert not may(user, "workspace.prompts")


@pytest.mark.since("0.12.0")
def test_a_group_inherits_from_the_parent_it_is_given(admin, user, open_groups):
    groups.create(admin, "Company", permissions=["workspace.prompts"])
    groups.create(admin, "Crew", members=[user])
    screen = open_groups()

    screen.edit("Crew").get_by_label("Parent group", exact=True).click()
    screen.page.get_by_role("menuitemradio", name="Company").click()
    confirm(screen.page, "Save")

    expect(screen.page.get_by_role("button", name="Collapse Company")).to_be_visible()
    assert may(user, "workspace.prompts")


def test_a_default_permission_changes_for_every_user_and_alone(admin, user, page_for, preserve, open_groups):
    preserve("permissions")
    expected = config.read(admin.client(), "permissions")
    expected["features"]["notes"] = False
    theirs = page_for(user)
    expect(theirs.get_by_role("link", name="Notes")).to_be_visible()
    screen = open_groups()

    screen.page.get_by_role("button", name="Default permissions").click()
    dialog(screen.page).get_by_role("switch", name="Notes", exact=True).uncheck()
    confirm(screen.page, "Save")
    wait_for(lambda: not may(user, "features.notes"), what="the permission to go")
    theirs.reload()

    expect(theirs.get_by_role("link", name="New Chat").first).to_be_visible()
    expect(theirs.get_by_role("link", name="Notes")).to_be_hidden()
    assert config.read(admin.client(), "permissions") == expected
