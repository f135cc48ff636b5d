"""The Access dialog, which is the same for everything in the workspace."""

import pytest
from playwright.sync_api import expect

from harness.browser.sharing import AccessDialog
from harness.browser.widgets import toast
from harness.browser.workspace import Listing
from harness.client import groups, knowledge, models, prompts, skills, tools
from harness.instance.http import ok
from harness.wait import wait_for

BUILDERS = {"models": models, "prompts": prompts, "knowledge": knowledge, "tools": tools, "skills": skills}
each_kind = pytest.mark.parametrize("kind", BUILDERS)


def wait_for_readers(thing, people, expected):
    def readers():
        return [person for person in people if person.client().get(thing.url).is_success]

    wait_for(readers, lambda now: now == expected, what=f"{expected} to be the readers")


def open_access(page, name):
    Listing(page).act(name, "Access")
    return AccessDialog(page)


@pytest.mark.since("0.12.0")
@pytest.mark.journey
@each_kind
def test_a_group_is_let_in_to_read_then_to_write_and_shut_out_again(admin, make_user, page_for, kind):
    people = member, _outsider = make_user(), make_user()
    groups.permit(people, f"workspace.{kind}")
    groups.create(admin, "Crew", members=[member])
    thing = BUILDERS[kind].create(admin, name="Handbook")
    access = open_access(page_for(admin, f"/workspace/{kind}"), "Handbook")

    access.add("Crew")

    wait_for_readers(thing, people, [member])
    assert not ok(member.client().get(thing.url))["write_access"]

    access.levels.click(trial=True)  # The dialog takes no input while it saves.
    access.levels.select_option("write")

    wait_for(lambda: ok(member.client().get(thing.url))["write_access"], what="write access")

    access.remove_first()

    expect(access.dialog).to_contain_text("No access grants")
    wait_for_readers(thing, people, [])


@each_kind
def test_a_reader_sees_what_is_shared_as_read_only_and_nothing_private(admin, user, page_for, kind):
    groups.permit(user, f"workspace.{kind}")
    BUILDERS[kind].create(admin, name="Private")
    BUILDERS[kind].create(admin, name="To read", readers=[user])
    BUILDERS[kind].create(admin, name="To write", writers=[user])

    listing = Listing(page_for(user, f"/workspace/{kind}"))

    expect(listing.row("To read")).to_contain_text("Read Only")
    expect(listing.row("To write")).not_to_contain_text("Read Only")
    expect(listing.rows).to_have_count(2)


@pytest.mark.since("0.12.0")
def test_a_user_shares_with_one_person(make_user, page_for):
    owner, *people = make_user(), make_user(name="Colleague"), make_user()
    groups.permit(owner, "workspace.prompts", "sharing.prompts")
    prompt = prompts.create(owner)
    access = open_access(page_for(owner, "/workspace/prompts"), prompt.name)

    access.add("Colleague")

    expect(access.dialog).to_contain_text("Colleague")
    wait_for_readers(prompt, people, people[:1])


@pytest.mark.since("0.12.0")
def test_a_public_model_is_offered_to_everyone(admin, user, page_for):
    model = models.create(admin, "Pirate")
    access = open_access(page_for(admin, "/workspace/models"), "Pirate")

    access.set_visibility("Public")
    expect(toast(access.page, "Saved")).to_be_visible()

    page = page_for(user, f"/?model={model.id}")
    expect(page.get_by_role("button", name="Selected model: Pirate")).to_be_visible()


@pytest.mark.since("0.12.0")
def test_public_is_no_choice_without_its_permission(user, page_for):
    groups.permit(user, "workspace.prompts", "sharing.prompts")
    prompt = prompts.create(user)
    access = open_access(page_for(user, "/workspace/prompts"), prompt.name)

    access.visibility_button.click()

    expect(access.page.get_by_role("menuitemradio")).to_have_text(["Private"])
