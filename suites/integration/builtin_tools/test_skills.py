"""The tools that read and write skills, and the command that asks a model for a new one."""

import pytest

from harness import reply
from harness.chat import ask, conversation, send
from harness.client import groups, skills
from harness.instance.http import ok

pytestmark = pytest.mark.since("0.12.0")


@pytest.mark.since("0.12.1")
def test_a_skill_that_is_off_is_read_only_by_its_writers(admin, user, make_user, use_tools):
    writer = make_user()
    skill = skills.create(admin, "Add salt", readers=[user], writers=[writer])
    ok(admin.client().post(f"{skill.url}/toggle"))
    # The skill tools are offered only to someone who has a skill that is on.
    skills.create(admin, readers=[user, writer])
    arguments = {"id": skill.id, "path": "SKILL.md", "pattern": "salt"}
    calls = [(tool, arguments) for tool in ("view_skill", "read_skill_file", "grep_skill_files")]

    writers, readers = (use_tools(person, *calls) for person in (writer, user))

    assert ["Add salt" in str(each) for each in writers] == [True] * 3
    assert readers == [{"error": "Access denied"}] * 3


def test_a_model_makes_a_skill_with_a_file_and_reads_that_in_pieces(admin, use_tools):
    content = "---\ndescription: For soups\n---\nSee herbs.md"
    form = {
        "id": "soups",
        "name": "Soups",
        "content": content,
        "files": [{"path": "herbs.md", "content": "Dill, mint"}],
    }

    [created] = use_tools(admin, ("create_skill", form))
    viewed, *read = use_tools(
        admin,
        ("view_skill", {"id": "Soups"}),
        ("read_skill_file", {"id": "soups", "path": "herbs.md", "max_chars": 4}),
        ("read_skill_file", {"id": "soups", "path": "herbs.md", "offset": 6}),
        ("read_skill_file", {"id": "soups", "path": "spices.md"}),
    )

    assert created == {"id": "soups", "url": "/workspace/skills/edit?id=soups"}
    assert ok(admin.client().get(skills.Skill("soups", "Soups").url))["description"] == "For soups"
    assert (viewed["id"], viewed["name"], viewed["content"]) == ("soups", "Soups", content)
    assert {file["path"] for file in viewed["files"]} == {"SKILL.md", "herbs.md"}
    assert read == [
        {"path": "herbs.md", "content": "Dill", "next_offset": 4},
        {"path": "herbs.md", "content": "mint", "next_offset": None},
        {"error": "File not found"},
    ]


def test_a_model_does_not_overwrite_what_was_saved_after_it_read_a_skill(admin, upstream):
    skill, hold = skills.create(admin, "Add salt"), reply.Hold()
    edit = {"id": skill.id, "operations": [{"op": "put", "path": "SKILL.md", "content": "Add sugar"}]}
    upstream.queue(
        reply.tool_call("view_skill", {"id": skill.id}),
        reply.text(hold, reply.call("update_skill_files", edit)),
        reply.text("It has changed"),
    )
    turn = send(admin.client(), "Sweeten it")
    hold.wait_until_reached()
    version = ok(admin.client().get(skill.url))["version_id"]
    ok(admin.client().post(f"{skill.url}/update", json=skill.form("Add dill", expected_version_id=version)))

    hold.release()

    assert "Call view_skill again" in turn.wait().tool_results[1]
    assert ok(admin.client().get(skill.url))["content"] == "Add dill"


def test_no_skill_is_made_for_someone_who_lost_the_permission_during_the_reply(user, configure, upstream):
    # The permission to import is enough for the route, but not for a model.
    configure("permissions", workspace={"skills": True, "skills_import": True})
    first, second = (reply.call("create_skill", {"id": id_, "name": id_, "content": "Stir"}) for id_ in ("one", "two"))
    upstream.queue(reply.text(first), reply.text(hold := reply.Hold(), second), reply.text("Only one"))
    turn = send(user.client(), "Make two")
    hold.wait_until_reached()
    configure("permissions", workspace={"skills": False})

    hold.release()

    assert "permission required" in turn.wait().tool_results[1]
    assert [skill["id"] for skill in ok(user.client().get("/api/v1/skills/"))] == ["one"]


def test_the_command_for_a_new_skill_needs_the_permission_and_a_chat_to_learn_from(user, upstream):
    def expanded(**options):
        upstream.queue(reply.text("Noted"))
        answer = ask(user.client(), "/skills:create soups", **options)
        return answer, [text for role, text in conversation(upstream.chat_requests()[-1]) if role == "user"]

    _, [unpermitted] = expanded()
    groups.permit(user, "workspace.skills")
    first, [too_early] = expanded()
    _, [replayed, allowed] = expanded(after=first)

    assert "requires workspace skill permission" in unpermitted
    assert "needs an existing chat" in too_early
    assert replayed == too_early
    assert "THE REQUEST:\nsoups\n" in allowed
