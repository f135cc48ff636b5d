"""Fixtures for terminals. Each test's entry in junit.xml says which orchestrator it had."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple
from functools import partial
from typing import TYPE_CHECKING, Any

import pytest

from harness.client.terminals import Connection, connect_orchestrator
from harness.instance.instance import Instance
from harness.instance.run import Run
from harness.plugin.session import RUN
from harness.plugin.watch import watch_of
from harness.sandbox.scratch import Scratch
from harness.services import containers
from harness.services.open_terminal import Endpoint, OpenTerminal, start_open_terminal
from harness.settings import Settings

if TYPE_CHECKING:
    from harness.fakes.terminals.relay import Orchestrator


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    if tier := node.config.stash[RUN].terminals:
        node.workerinput["owui_terminals"] = astuple(tier)


@pytest.fixture(scope="session")
def _terminal_tier(pytestconfig: pytest.Config, this_run: Run) -> containers.Tier:
    given = getattr(pytestconfig, "workerinput", {}).get("owui_terminals")
    return containers.Tier(*given) if given else this_run.terminals or containers.unplanned(this_run.settings)


@pytest.fixture
def open_terminal(service: Callable[..., Any]) -> Iterator[OpenTerminal]:
    """A real Open Terminal: `.url`, `.key`, `.home`. Each test finds it with no file and no command."""
    terminal: OpenTerminal = service(start_open_terminal)
    terminal.wipe()
    yield terminal
    terminal.end_commands()


@pytest.fixture
def full_open_terminal(this_run: Run, _terminal_tier: containers.Tier) -> Iterator[Endpoint]:
    """A new container of OPEN_TERMINAL_FULL_IMAGE. Without one, the test is not run."""
    if lack := _terminal_tier.no_full_terminal:
        pytest.skip(f"there is no full Open Terminal, since {lack}")
    with containers.start_full_terminal(this_run.scratch, this_run.settings) as terminal:
        yield terminal


@pytest.fixture
def terminals(
    request: pytest.FixtureRequest, this_run: Run, service: Callable[..., Any], _terminal_tier: containers.Tier
) -> Orchestrator:
    """The orchestrator, as a fake: the stand-in, or a relay before the real one. The header says which."""
    request.node.user_properties.append(("terminals", _terminal_tier.orchestrator(this_run.settings)))
    orchestrator: Orchestrator = service(_stand_in if _terminal_tier.no_orchestrator else _relayed)
    watch_of(request.node).add_fake(orchestrator)
    return orchestrator


@pytest.fixture
def connect_terminals(instance: Instance, terminals: Orchestrator) -> Callable[..., Connection]:
    """`connect_terminals(*grants, config=, policy=)`: connect the orchestrator for these people and groups."""
    return partial(connect_orchestrator, instance, Endpoint(terminals.url, terminals.key))


def _stand_in(scratch: Scratch, settings: Settings) -> Orchestrator:
    from harness.fakes.terminals.stand_in import StandIn  # Imported late: most runs have no terminal.

    return StandIn(partial(start_open_terminal, scratch, settings))


@contextmanager
def _relayed(scratch: Scratch, settings: Settings) -> Iterator[Orchestrator]:
    from harness.fakes.terminals.relay import Relay

    with containers.start_orchestrator(scratch, settings) as service, Relay(service.url, service.key) as relay:
        yield relay
