"""Features for a model that calls no tools itself: the server searches, draws, runs code and picks tools for it."""

import json

import pytest

from harness import reply
from harness.chat import ask, conversation
from harness.client import files, tools
from harness.client.sockets import Socket
from harness.fakes.media import samples
from harness.fakes.media.images import Images
from harness.fakes.web.engines import Hit
from harness.fakes.web.search import SearchEngine

PICTURE = samples.data_url(samples.png())
CODE = '<code_interpreter type="code" lang="python">', "print(6 * 7)", "</code_interpreter>"


def ask_with(person, feature=None, **options):
    features = {feature: True} if feature else {}
    return ask(person.client(), "Go ahead", features=features, params={"function_calling": "legacy"}, **options)


def statuses(answer):
    return [event["data"] for event in answer.events if event["type"] == "status"]


def test_the_tab_follows_a_web_search(user, upstream, configure, fake, listener):
    engine, link = fake(SearchEngine), f"{listener.url}/ferry"
    engine.hits = [Hit(link, "Ferry", "At nine")]
    configure("retrieval", web={**engine.play("external"), "BYPASS_WEB_SEARCH_WEB_LOADER": True})
    upstream.queue(reply.task("queries", ["ferry times"]), reply.text("At nine"))

    answer = ask_with(user, "web_search")

    items = [{"link": link, "title": "Ferry", "snippet": "At nine"}]
    assert [status for status in statuses(answer) if status["action"].startswith("web_search")] == [
        {"action": "web_search", "description": "Searching the web", "done": False},
        {"action": "web_search_queries_generated", "queries": ["ferry times"], "done": False},
        {
            "action": "web_search",
            "description": "Searched {{count}} sites",
            "urls": [link],
            "items": items,
            "done": True,
        },
    ]


@pytest.mark.regression(26703, fixed_in="0.11.0")
def test_no_web_search_begins_without_the_permission(user, admin, upstream, configure, fake):
    configure("retrieval", web=fake(SearchEngine).play("external"))
    configure("permissions", features={"web_search": False})
    upstream.queue(reply.text("Hi"), reply.text("Hi"))

    began = [bool(statuses(ask_with(person, "web_search"))) for person in (admin, user)]

    assert (began, len(upstream.task_requests("queries"))) == ([True, False], 1)


@pytest.mark.regression(26703, fixed_in="0.11.0")
def test_no_picture_is_drawn_without_the_permission(user, admin, upstream, configure, fake):
    images = fake(Images)
    configure("images", **images.generation())
    configure("permissions", features={"image_generation": False})
    upstream.queue(reply.text("Here"), reply.text("I cannot"))

    shown = [len(ask_with(person, "image_generation").message.get("files", [])) for person in (admin, user)]

    assert (shown, len(images.drawn)) == ([1, 0], 1)


@pytest.mark.parametrize("editing", [False, True], ids=["drawing", "editing"])
def test_the_tab_is_told_whether_a_picture_was_made(user, upstream, configure, fake, editing):
    images = fake(Images)
    configure("images", **images.generation(), **images.editing())
    photo = files.upload(user, "photo.png", samples.png(), process=False)
    question = {"id": "q", "parentId": None, "role": "user", "content": "A hat"}
    question["files"] = [{"type": "image", "url": photo.id}] if editing else []
    upstream.queue(reply.text("Here"), reply.text("Sorry"))

    made = ask_with(user, "image_generation", user_message=question)
    images.fail("error")
    failed = ask_with(user, "image_generation", user_message=question)

    begun = {"description": "Creating image", "done": False}
    assert [len(drawn.sources) for drawn in images.drawn[:1]] == [int(editing)]
    assert statuses(made) == [begun, {"description": "Image created", "done": True}]
    assert statuses(failed) == [begun, {"description": "An error occurred while generating an image", "done": True}]


@pytest.fixture
def tab_of():
    """A tab that answers every request to run code with this output."""

    def open_tab(person, **output):
        tab = Socket(person.client())
        tab.answer("events", lambda event: output if event["data"]["type"] == "execute:python" else None)
        return tab

    return open_tab


def test_code_is_shown_while_it_runs_and_its_pictures_become_files(user, upstream, tab_of):
    upstream.queue(reply.text(*CODE), reply.text("It is 42"))

    answer = ask_with(user, "code_interpreter", socket=tab_of(user, stdout=f"42\n{PICTURE}", result=PICTURE))

    [run] = answer.output("open_webui:code_interpreter")
    printed, link = run["output"]["stdout"].split("\n")
    urls = [each.removeprefix("![Output Image](").removesuffix(")") for each in (link, run["output"]["result"])]
    assert (run["code"], run["lang"], run["status"], printed) == ("print(6 * 7)", "python", "completed", "42")
    assert [user.client().get(url).content for url in urls] == [samples.png()] * 2
    assert link in conversation(upstream.chat_requests()[1])[-1][1]
    seen = [(event["type"], str(event["data"])) for event in answer.events]
    ran = [kind for kind, _ in seen].index("execute:python")
    assert "print(6 * 7)" in seen[ran - 1][1]
    assert (link in seen[ran + 1][1], "It is 42" in seen[ran + 1][1]) == (True, False)


def test_a_providers_error_after_the_code_has_run_is_shown(user, upstream, tab_of):
    upstream.queue(reply.text(*CODE), reply.error(429, "Slow down"))

    answer = ask_with(user, "code_interpreter", socket=tab_of(user, stdout="42"))

    assert "Slow down" in str(answer.error)


def test_no_code_is_run_without_the_permission(user, admin, upstream, configure, tab_of):
    configure("permissions", features={"code_interpreter": False})
    upstream.queue(reply.text(*CODE), reply.text("It is 42"), reply.text(*CODE))

    answers = [ask_with(person, "code_interpreter", socket=tab_of(person, stdout="42")) for person in (admin, user)]

    assert [[event["type"] for event in each.events].count("execute:python") for each in answers] == [1, 0]


def test_a_chosen_tools_result_is_cited_and_its_page_and_picture_are_shown(admin, upstream):
    source = f"""
        from fastapi.responses import HTMLResponse

        class Tools:
            def chart(self, of: str):
                return HTMLResponse("<b>Chart</b>", headers={{"Content-Disposition": "inline"}}), f"A chart of {{of}}"

            def draw(self):
                return "{PICTURE}"
    """
    tool = tools.create(admin, source)
    calls = [{"name": "chart", "parameters": {"of": "rain", "unknown": 1}}, {"name": "missing"}, {"name": "draw"}]
    upstream.queue(reply.text(json.dumps({"tool_calls": calls})), reply.text("Here"))

    answer = ask_with(admin, tool_ids=[tool.id])

    name = f"{tool.id}/chart"
    cited = {"source": {"name": name}, "document": ["A chart of rain"], "tool_result": True}
    assert answer.sources[0] == cited | {"metadata": [{"source": name, "parameters": {"of": "rain"}}]}
    assert answer.message.get("embeds") == ["<b>Chart</b>"]
    assert [file["type"] for file in answer.message.get("files", [])] == ["image"]
