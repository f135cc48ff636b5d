"""Automations: prompts that are sent on a schedule."""

from dataclasses import dataclass
from typing import Any

from harness.client.actors import Actor
from harness.fakes.models.openai import MODEL
from harness.instance.http import ok
from harness.wait import wait_for

URL = "/api/v1/automations"
# Never due during a test.
DAILY_FROM_2040 = "DTSTART:20400305T090000\nRRULE:FREQ=DAILY"
# For `instance_with`. The server adds up to two seconds to each interval.
QUICK_SCHEDULER = {"SCHEDULER_POLL_INTERVAL": 0}


@dataclass(frozen=True)
class Automation:
    id: str
    name: str

    @property
    def url(self) -> str:
        return f"{URL}/{self.id}"

    def wait_for_runs(self, owner: Actor) -> Any:
        """The finished runs, newest first, as soon as there is one."""
        client = owner.client()
        runs = wait_for(lambda: ok(client.get(f"{self.url}/runs")), what=f"a run of {self.name}")
        if not owner.instance.target.has("0.12.2") and (chat_id := runs[0]["chat_id"]):
            # These releases record a run when its reply begins.
            wait_for(lambda: not ok(client.get(f"/api/tasks/chat/{chat_id}"))["task_ids"], what="the end of its reply")
        return runs


def form(
    name: str = "An automation",
    prompt: str = "What is new?",
    *,
    rrule: str = DAILY_FROM_2040,
    model: str = MODEL,
    target: dict[str, str] | None = None,
    **fields: Any,
) -> dict[str, Any]:
    """What the editor posts. `fields` are `folder_id` and `is_active`."""
    return {"name": name, "data": {"prompt": prompt, "model_id": model, "rrule": rrule, "target": target}, **fields}


def create(owner: Actor, name: str = "An automation", prompt: str = "What is new?", **options: Any) -> Automation:
    """An owner who is no admin needs the permission "features.automations". The options are those of `form`."""
    return Automation(ok(owner.client().post(f"{URL}/create", json=form(name, prompt, **options)))["id"], name)
