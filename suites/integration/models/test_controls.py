"""The menus that a preset offers, each choice of which stands for parameters."""

import pytest

from harness import reply
from harness.chat import ask
from harness.client import models

pytestmark = pytest.mark.since("0.12.0")

OPTIONS = {effort: {"label": effort, "params": {"reasoning_effort": effort}} for effort in ("low", "high")}


@pytest.fixture
def preset(admin, user):
    controls = {"effort": {"label": "Effort", "default": "low", "options": OPTIONS}}
    return models.create(admin, params={"model_controls": controls}, readers=[user])


@pytest.mark.parametrize(("chosen", "sent"), [({}, "low"), ({"effort": "high"}, "high")], ids=["default", "chosen"])
def test_a_choice_reaches_the_provider_as_its_parameters(user, preset, upstream, chosen, sent):
    upstream.queue(reply.text("Done"))

    ask(user.client(), "Think", model=preset.id, params={"model_controls": {preset.id: chosen}})

    [request] = upstream.chat_requests()
    assert request["reasoning_effort"] == sent
    assert "model_controls" not in request


def test_a_choice_that_is_not_offered_is_refused(user, preset, upstream):
    answer = ask(user.client(), "Think", model=preset.id, params={"model_controls": {preset.id: {"effort": "max"}}})

    assert "no longer available" in answer.error
    assert upstream.chat_requests() == []
