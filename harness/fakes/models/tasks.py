"""Open WebUI's own requests to a model (titles, tags and so on): telling them from a chat, and answering."""

import json
from typing import Any

TITLE = "Scripted title"

# A task's prompt wraps the chat in a tag, and asks for JSON with one key. That key is the task's name here.
_WRAPPERS = ("<chat_history>", "<type>")
_ANSWERS: dict[str, Any] = {
    "follow_ups": [],
    "tags": [],
    "title": TITLE,
    "queries": [],
    "prompt": "A scripted picture",
    "text": "",
}
TASKS = tuple(_ANSWERS)


def text_of(message: dict[str, Any]) -> str:
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def prompt_of(body: dict[str, Any]) -> str:
    """The last thing that the user said, in a request of any protocol."""
    said = body.get("messages") or body.get("input") or body.get("prompt") or ""
    if isinstance(said, str):
        return said
    return next((text_of(each) for each in reversed(said) if each.get("role") == "user"), "")


def task_of(body: dict[str, Any]) -> str | None:
    if body.get("stream"):
        return None
    prompt = prompt_of(body)
    # Only the instructions count: the chat after them may quote anything.
    instructions = next((prompt.partition(f"\n{tag}")[0] for tag in _WRAPPERS if f"\n{tag}" in prompt), "")
    return next((task for task in TASKS if f'"{task}":' in instructions), None)


def default_answer(task: str) -> str:
    return json.dumps({task: _ANSWERS[task]})
