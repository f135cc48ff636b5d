import pytest
from playwright.sync_api import expect

from harness.browser.admin import UsersPage
from harness.browser.widgets import confirm, dialog, toast
from harness.client import actors, chats, groups, knowledge
from harness.instance.http import ok


@pytest.fixture
def open_users(admin, page_for):
    return lambda: UsersPage(page_for(admin, UsersPage.PATH))


def sign_in(instance, email, password=actors.PASSWORD):
    return instance.anonymous().post("/api/v1/auths/signin", json={"email": email, "password": password})


def add_user(users, email):
    users.page.get_by_role("button", name="Add User").click()
    form = dialog(users.page)
    form.get_by_label("Name").fill("Newcomer")
    form.get_by_label("Email").fill(email)
    form.get_by_placeholder("Enter Your Password").fill(actors.PASSWORD)
    confirm(users.page, "Save")


@pytest.mark.smoke
def test_an_added_user_is_listed_and_can_sign_in(instance, open_users):
    users, email = open_users(), actors.new_email()

    add_user(users, email)

    expect(users.row(email)).to_contain_text("Newcomer")
    assert sign_in(instance, email).json()["role"] == "user"


def test_an_address_cannot_be_added_twice_in_another_case(admin, user, open_users):
    users = open_users()

    add_user(users, user.email.upper())

    expect(toast(users.page, "already registered")).to_be_visible()
    assert ok(admin.client().get("/api/v1/users/"))["total"] == 3


def test_a_csv_import_adds_the_good_rows_and_names_the_bad_one(instance, open_users):
    first, bad, last = (actors.new_email() for _ in range(3))
    rows = [("First", first, "User"), ("Bad", bad, "wizard"), ("Last", last, "pending")]
    table = "Name,Email,Password,Role\r\n" + "".join(
        f"{name},{email},{actors.PASSWORD},{role}\r\n" for name, email, role in rows
    )
    users = open_users()

    users.page.get_by_role("button", name="Add User").click()
    confirm(users.page, "CSV Import")
    with users.page.expect_file_chooser() as chooser:
        confirm(users.page, "Click here to select a csv file.")
    chooser.value.set_files({"name": "users.csv", "mimeType": "text/csv", "buffer": table.encode()})
    confirm(users.page, "Save")

    expect(toast(users.page, "Row 3: invalid format.")).to_be_visible()
    expect(toast(users.page, "Successfully imported 2 users.")).to_be_visible()
    roles = [sign_in(instance, email).json().get("role") for email in (first, bad, last)]
    assert roles == ["user", None, "pending"]


def test_a_pending_person_is_let_in_by_a_change_of_role(make_user, open_users):
    person = make_user("pending")
    users = open_users()

    users.act(person.email, "Change User Role").get_by_label("Role").select_option("user")
    confirm(users.page, "Save")

    expect(users.row(person.email).get_by_label("Change User Role")).to_have_text("user")
    assert person.signed_in_again().client().get("/api/models").status_code == 200


def test_a_new_name_address_and_password_replace_the_old_ones(instance, user, open_users):
    users, email = open_users(), actors.new_email()

    form = users.act(user.email, "Edit User")
    form.get_by_label("Name", exact=True).fill("Renamed")
    form.get_by_label("Email").fill(email)
    form.get_by_placeholder("Enter New Password").fill("Another-password-2")
    confirm(users.page, "Save")

    expect(users.row(email)).to_contain_text("Renamed")
    assert sign_in(instance, email, "Another-password-2").json()["id"] == user.id
    assert sign_in(instance, email).status_code == 400


def test_a_password_typed_for_one_user_is_not_saved_for_the_next(instance, make_user, open_users):
    first, second = make_user(), make_user()
    users = open_users()
    users.act(first.email, "Edit User").get_by_placeholder("Enter New Password").fill("Another-password-2")
    confirm(users.page, "Close")
    expect(users.page.get_by_role("dialog")).to_have_count(0)

    users.act(second.email, "Edit User").get_by_label("Name", exact=True).fill("Renamed")
    confirm(users.page, "Save")

    expect(users.row(second.email)).to_contain_text("Renamed")
    assert [sign_in(instance, person.email).status_code for person in (first, second)] == [200, 200]


def test_a_deleted_user_is_gone_and_signed_out(user, open_users):
    users = open_users()

    users.act(user.email, "Delete User")
    confirm(users.page)

    expect(users.rows).to_have_count(2)
    assert user.client().get("/api/v1/auths/").status_code == 401


def test_the_list_is_searched_and_sorted_by_name(make_user, open_users):
    for name in "Desk B", "Desk C", "Desk A":
        make_user(name=name)
    users = open_users()

    users.search.fill("desk")
    expect(users.rows).to_have_count(3)
    users.page.get_by_role("button", name="Name", exact=True).click()

    expect(users.rows).to_contain_text(["Desk A", "Desk B", "Desk C"])


def test_an_admin_reads_a_users_chat(admin, user, open_users):
    chats.create(user, "Lunch", "Soup?", "Yes, leek")
    chats.create(admin, "Budget")
    users = open_users()

    listed = users.act(user.email, "Chats").get_by_role("link")
    expect(listed).to_have_text(["Lunch"])
    listed.click()

    expect(users.page.get_by_text("Yes, leek")).to_be_visible()


def test_the_access_preview_lists_what_a_group_gives(admin, user, open_users):
    knowledge.create(admin, "Handbook", readers=[groups.create(admin, members=[user])])
    knowledge.create(admin, "Salaries")

    preview = open_users().act(user.email, "Preview Access")

    expect(preview).to_contain_text("Handbook")
    expect(preview).not_to_contain_text("Salaries")
