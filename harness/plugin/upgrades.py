"""Fixtures for data that an old release wrote. The `conftest.py` of a folder that uses them imports them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass

import pytest
from packaging.version import Version

from harness.client.actors import Actor
from harness.errors import HarnessError, SetupError, tail
from harness.instance.instance import Instance
from harness.instance.pool import Pool
from harness.instance.site import Site
from harness.plugin.markers import not_applicable
from harness.plugin.watch import watch_of
from harness.services.programs import MissingProgram
from harness.target.resolve import prepare
from harness.upgrade.datasets import DataSet, data_set
from harness.upgrade.manifest import Manifest
from harness.upgrade.servers import opened, postgres_of
from harness.upgrade.storage import Storage, new_storage

__all__ = ["_upgraded", "old_data", "start_on", "upgraded"]

# The last release of each series, and the first of the present one. The suites' `area_needs` install them.
RELEASES = ["0.9.6", "0.10.2", "0.11.4", "0.12.0"]


@dataclass(frozen=True)
class OldData:
    """A copy of a data set, which the target has not seen yet."""

    manifest: Manifest
    storage: Storage


@dataclass(frozen=True)
class Upgraded(OldData):
    instance: Instance
    start_log: str

    def person(self, name: str) -> Actor:
        return self.manifest.person(name, self.instance)


def _data_set(release: str, site: Site) -> DataSet:
    target = site.run.target
    if Version(release) > Version(target.version) or (release == target.version and target.code.is_release):
        not_applicable(f"the data of {release} is not older than the target")
    try:
        old = prepare(site.run.settings.aimed_at(release))
    except HarnessError:
        raise MissingProgram(
            f"Open WebUI {release} is not installed. Run this test once through nox, which installs it."
        ) from None
    return data_set(old, site)


def _copy(release: str, site: Site, stack: ExitStack) -> OldData:
    data = _data_set(release, site)
    storage = stack.enter_context(new_storage(site.run.scratch, postgres_of(site)))
    data.copy_to(storage, site)
    return OldData(data.manifest, storage)


def _watch(request: pytest.FixtureRequest, instance: Instance) -> None:
    watch = watch_of(request.node)
    watch.checks.append(instance.problems)
    watch.witnesses.append(
        lambda: {
            "last HTTP calls to the upgraded server": "\n".join(instance.journal),
            "log of the upgraded server": tail(instance.settled_log(), 60) if instance.is_open else "",
        }
    )


@pytest.fixture
def old_data(pool: Pool) -> Iterator[Callable[[str], OldData]]:
    """`old_data("0.11.4")`: a copy of what that release stored, on the run's back end."""
    with ExitStack() as stack:
        yield lambda release: _copy(release, pool.site, stack)


@pytest.fixture
def start_on(request: pytest.FixtureRequest, pool: Pool, old_data: object) -> Iterator[Callable[..., Instance]]:
    """`start_on(data, **env)`: the target on that data. If it does not start, that is a failed assertion."""

    def start(data: OldData, **env: str) -> Instance:
        try:
            instance = stack.enter_context(opened(pool.site, data.storage, data.manifest.secret_key, **env))
        except SetupError as error:
            raise AssertionError(str(error)) from None
        _watch(request, instance)
        return instance

    with ExitStack() as stack:
        yield start


@pytest.fixture(scope="module", params=RELEASES)
def _upgraded(request: pytest.FixtureRequest, pool: Pool) -> Iterator[Upgraded]:
    with ExitStack() as stack:
        data = _copy(request.param, pool.site, stack)
        instance = stack.enter_context(opened(pool.site, data.storage, data.manifest.secret_key))
        yield Upgraded(data.manifest, data.storage, instance, instance.log_since(0))


@pytest.fixture
def upgraded(request: pytest.FixtureRequest, _upgraded: Upgraded) -> Iterator[Upgraded]:
    """The target on the data of each old release in turn. A module shares it, so a test may only add to it."""
    instance = _upgraded.instance
    instance.in_use = False  # Its log and its journal then start with this test.
    instance.use()
    _watch(request, instance)
    with instance.until_test_ends:
        yield _upgraded
