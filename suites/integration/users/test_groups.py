import pytest

from harness.client import calendar, groups, knowledge, notes
from harness.client.sockets import Socket
from harness.instance.http import ok

nested = pytest.mark.since("0.12.0")


def ids(response):
    return {each["id"] for each in ok(response)}


def may_use_the_workspace(user):
    switches = ok(user.client().get("/api/v1/users/permissions"))["workspace"]
    return {name for name in ("models", "prompts", "tools") if switches[name]}


def update(admin, group, **fields):
    return admin.client().post(f"{group.url}/update", json={"name": group.name, "description": ""} | fields)


def test_users_list_their_own_groups_and_admins_all(admin, user):
    own, other = groups.create(admin, members=[user]), groups.create(admin)

    assert ids(admin.client().get("/api/v1/groups/")) == {own.id, other.id}
    assert ids(user.client().get("/api/v1/groups/")) == {own.id}
    assert ids(user.client().get("/api/v1/users/groups")) == {own.id}
    assert ids(admin.client().get(f"{user.url}/groups")) == {own.id}


def test_renaming_a_group_keeps_its_members_and_permissions(admin, user):
    group = groups.permit(user, "workspace.models")

    renamed = update(admin, group, name="Editors", description="They edit")

    assert renamed.status_code == 200
    expected = {"name": "Editors", "description": "They edit", "member_count": 1}
    assert user.client().get(f"{group.url}/info").json().items() >= expected.items()
    assert may_use_the_workspace(user) == {"models"}


def test_adding_members_skips_those_who_are_in_and_unknown_ids(admin, user, make_user):
    group, other = groups.create(admin, members=[user]), make_user()

    added = admin.client().post(f"{group.url}/users/add", json={"user_ids": [user.id, "nobody", other.id]})

    assert added.json()["member_count"] == 2
    assert ids(admin.client().post(f"{group.url}/users")) == {user.id, other.id}
    assert sorted(admin.client().get(f"{group.url}/export").json()["user_ids"]) == sorted([user.id, other.id])


def test_removing_a_member_leaves_the_others(admin, user):
    group = groups.create(admin, members=[admin, user])

    admin.client().post(f"{group.url}/users/remove", json={"user_ids": [user.id]})

    assert ids(admin.client().post(f"{group.url}/users")) == {admin.id}


@pytest.mark.parametrize("how", ["removed", "group deleted"])
def test_access_and_permissions_end_with_the_membership(admin, user, how):
    group = groups.permit(user, "workspace.models")
    note = notes.create(admin, readers=[group])
    assert (user.client().get(note.url).status_code, may_use_the_workspace(user)) == (200, {"models"})

    if how == "removed":
        ended = admin.client().post(f"{group.url}/users/remove", json={"user_ids": [user.id]})
    else:
        ended = admin.client().delete(f"{group.url}/delete")

    assert ended.status_code == 200
    assert (user.client().get(note.url).status_code, may_use_the_workspace(user)) == (403, set())


@pytest.mark.regression(31923, fixed_in="0.12.0")
def test_a_deleted_group_leaves_no_grants_behind(admin):
    deleted, kept = groups.create(admin), groups.create(admin)
    shared = [builder.create(admin, readers=[deleted, kept]) for builder in (notes, knowledge, calendar)]

    ok(admin.client().delete(f"{deleted.url}/delete"))

    left = [[grant["principal_id"] for grant in ok(admin.client().get(each.url))["access_grants"]] for each in shared]
    assert left == [[kept.id]] * 3


@pytest.mark.regression(32020, fixed_in="0.12.0")
def test_a_members_open_tab_is_told_of_new_permissions(admin, user):
    group = groups.create(admin, members=[user])
    tab = Socket(user.client())

    ok(update(admin, group, permissions={"workspace": {"models": True}}))

    tab.wait_for("access:updated")
    assert may_use_the_workspace(user) == {"models"}


def test_permissions_add_up_and_no_group_takes_one_away(admin, user, make_user, configure):
    configure("permissions", workspace={"tools": True})
    groups.permit(user, "workspace.models")
    strict = groups.create(admin, members=[user])

    ok(update(admin, strict, permissions={"workspace": {"models": False, "tools": False, "prompts": True}}))

    assert may_use_the_workspace(user) == {"models", "prompts", "tools"}
    assert may_use_the_workspace(make_user()) == {"tools"}


def test_a_group_chooses_who_may_share_with_it(admin, user):
    def group(share, *members):
        return groups.create(admin, members=members, data={"config": {"share": share}}).id

    offered = {group(True), group("members", user)}
    group("members"), group(False, user)

    assert ids(user.client().get("/api/v1/groups/?share=true")) == offered


@nested
def test_permissions_and_access_pass_down_to_subgroups_and_not_up(admin, make_user):
    senior, junior = make_user(), make_user()
    top = groups.create(admin, members=[senior], permissions=["workspace.models"])
    middle = groups.create(admin, parent_group_id=top.id)
    low = groups.create(admin, members=[junior], permissions=["workspace.tools"], parent_group_id=middle.id)
    for_top, for_low = notes.create(admin, readers=[top]), notes.create(admin, readers=[low])

    assert may_use_the_workspace(junior) == {"models", "tools"}
    assert may_use_the_workspace(senior) == {"models"}
    assert junior.client().get(for_top.url).status_code == 200
    assert senior.client().get(for_low.url).status_code == 403
    assert ids(junior.client().get("/api/v1/users/groups?include_inherited=true")) == {top.id, middle.id, low.id}


@nested
def test_the_member_list_tells_direct_from_inherited(admin, make_user):
    senior, junior = make_user(name="A senior"), make_user(name="B junior")
    top = groups.create(admin, members=[senior])
    low = groups.create(admin, members=[junior], parent_group_id=top.id)

    members = admin.client().get(f"{top.url}/members").json()

    listed = [(each["id"], each["membership_type"], each["via_group_ids"]) for each in members["items"]]
    assert listed == [(senior.id, "direct", []), (junior.id, "inherited", [low.id])]
    assert members["counts"] == {"direct": 1, "inherited": 1, "effective": 2}
    found = ok(admin.client().get(f"{top.url}/members", params={"query": "junior"}))["items"]
    assert [(each["id"], each["via_group_ids"]) for each in found] == [(junior.id, [low.id])]


@nested
def test_a_group_that_moves_out_loses_what_it_inherited(admin, user):
    top = groups.create(admin, permissions=["workspace.models"])
    low = groups.create(admin, members=[user], parent_group_id=top.id)
    ok(update(admin, low, name="Only renamed"))
    assert may_use_the_workspace(user) == {"models"}

    moved = update(admin, low, parent_group_id=None)

    assert moved.status_code == 200
    assert may_use_the_workspace(user) == set()


@nested
def test_the_subgroups_of_a_deleted_group_move_up(admin, user):
    top = groups.create(admin, permissions=["workspace.models"])
    middle = groups.create(admin, permissions=["workspace.tools"], parent_group_id=top.id)
    low = groups.create(admin, members=[user], parent_group_id=middle.id)

    ok(admin.client().delete(f"{middle.url}/delete"))

    assert admin.client().get(low.url).json()["parent_group_id"] == top.id
    assert may_use_the_workspace(user) == {"models"}


@nested
@pytest.mark.parametrize("parent", ["itself", "its subgroup"])
def test_groups_cannot_form_a_circle(admin, parent):
    top = groups.create(admin)
    low = groups.create(admin, parent_group_id=top.id)

    refused = update(admin, top, parent_group_id=top.id if parent == "itself" else low.id)

    assert refused.status_code == 400
    assert admin.client().get(top.url).json()["parent_group_id"] is None
