"""Fixtures for tests of how a server looks names up."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

from harness.instance.pool import Pool
from harness.instance.run import Run

if TYPE_CHECKING:
    from harness.fakes.network.names import Names


@pytest.fixture
def needs_namespace(this_run: Run) -> None:
    """For a test whose server looks up a name other than `localhost`, which only a namespace makes safe."""
    if this_run.exposed:
        pytest.skip(f"a server may look up no name in a run without a network namespace: {this_run.exposed}")


@pytest.fixture(scope="session")
def _names(this_run: Run, pool: Pool) -> Iterator[tuple[Names, str | None]]:
    from harness.fakes.network.names import own_names  # Imported late: few runs need it.

    python_path = pool.site.around.process_env["PYTHONPATH"].split(os.pathsep)
    with this_run.scratch.folder("names") as folder, own_names(folder, python_path) as names:
        yield names, names.obstacle(this_run.target.python)


@pytest.fixture
def refuses_unknown_names(needs_namespace: None, _names: tuple[Names, str | None]) -> Names:
    """`instance_with(refuses_unknown_names.env)`: a server for which every name but ours fails at once."""
    names, obstacle = _names
    if obstacle:
        pytest.skip(obstacle)
    names.asked.clear()
    return names
