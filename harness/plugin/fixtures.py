"""Fixtures: thin wrappers over classes that a script can use too."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cache
from typing import Any

import httpx
import pytest

from harness.access import Cast
from harness.client import actors, config
from harness.client.actors import Actor
from harness.errors import SetupError, tail
from harness.fakes.base import Fake
from harness.fakes.listener import Listener
from harness.fakes.models.openai import Provider
from harness.instance.cluster import Cluster
from harness.instance.environment import Overrides
from harness.instance.instance import Instance
from harness.instance.pool import Pool
from harness.instance.run import Run
from harness.instance.site import Site
from harness.plugin.session import RUN
from harness.plugin.watch import watch_of
from harness.services.postgres import Postgres
from harness.services.programs import PANDOC
from harness.services.redis import Redis, start_redis
from harness.services.startup import StartError
from harness.target.model import Target


@pytest.fixture(scope="session")
def target(pytestconfig: pytest.Config) -> Target:
    """The Open WebUI under test."""
    return pytestconfig.stash[RUN].target


@pytest.fixture(scope="session")
def upstream() -> Iterator[Provider]:
    """The scripted model provider of every instance. Each test finds it empty."""
    with Provider() as provider:
        yield provider


@pytest.fixture(scope="session")
def listener() -> Iterator[Listener]:
    """A local HTTP service that records what it is sent. Its address is stable, so it can go in settings."""
    with Listener() as fake:
        yield fake


@pytest.fixture(scope="session")
def _kept() -> Iterator[Callable[..., Any]]:
    with ExitStack() as stack:
        yield cache(lambda start, *arguments: stack.enter_context(start(*arguments)))


@pytest.fixture
def fake(request: pytest.FixtureRequest, _kept: Callable[..., Any]) -> Callable[..., Fake]:
    """`fake(Ollama)`: the worker's stand-in of that kind. Its address is stable, and each test finds it empty."""

    @cache
    def get(kind: type[Fake]) -> Fake:
        made: Fake = _kept(kind)
        watch_of(request.node).add_fake(made)
        return made

    return get


@pytest.fixture(scope="session")
def service(this_run: Run, _kept: Callable[..., Any]) -> Callable[..., Any]:
    """`service(start_moto)`: a real program, started once for the worker as `start(scratch, settings)`."""
    return lambda start: _kept(start, this_run.scratch, this_run.settings)


@pytest.fixture(scope="session")
def this_run(pytestconfig: pytest.Config) -> Run:
    """This run's `.settings` and `.scratch`, for a test that starts a program of its own."""
    return pytestconfig.stash[RUN]


@pytest.fixture(scope="session")
def pool(this_run: Run, upstream: Provider, _kept: Callable[..., Any]) -> Iterator[Pool]:
    """The worker's instances. They end before the fakes and services that they talk to."""
    with Site(this_run, upstream.base_url) as site, Pool(site) as pool:
        yield pool


@pytest.fixture(autouse=True)
def _independent(request: pytest.FixtureRequest, pool: Pool, upstream: Provider, listener: Listener) -> Iterator[None]:
    """Watch the servers and fakes during a test, and leave nothing of it in them."""

    def evidence() -> dict[str, str]:
        sections = {}
        for instance in pool.in_use():
            sections[f"last HTTP calls to the {instance}"] = "\n".join(instance.journal)
            sections[f"log of the {instance}"] = tail(instance.settled_log(), 60)
        return sections

    watch = watch_of(request.node)
    watch.checks.append(lambda: [problem for instance in pool.in_use() for problem in instance.problems()])
    watch.witnesses.append(evidence)
    watch.add_fake(upstream)
    watch.add_fake(listener)
    with ExitStack() as ending:
        ending.callback(watch.reset_fakes)
        ending.callback(pool.end_test)
        ending.callback(watch.reset_fakes)  # Held replies have to go before the server can come to rest.
        yield


@pytest.fixture
def instance(pool: Pool) -> Instance:
    """The shared server. Each test finds it with default settings, one admin, and nothing stored."""
    return _up(pool.shared)


@pytest.fixture
def fresh_instance(pool: Pool) -> Instance:
    """A server that nobody has touched: it has no account yet."""
    return _up(pool.get({}, fresh=True))


@pytest.fixture(scope="module")
def instance_with(pool: Pool) -> Iterator[Callable[..., Instance]]:
    """`instance_with(env, fresh=False)`: a server with these environment settings, kept for this module."""
    made: set[Instance] = set()

    def get(env: Overrides, *, fresh: bool = False) -> Instance:
        made.add(instance := pool.get(env, fresh=fresh))
        return _up(instance)

    yield get
    for each in made:
        if each.env and not each.outlives_module:
            each.close()


@pytest.fixture(scope="session")
def package_instance_with(pool: Pool) -> Callable[..., Instance]:
    """As `instance_with`, but the server is kept for other modules that ask for the same settings."""

    def get(env: Overrides, *, fresh: bool = False) -> Instance:
        instance = pool.get(env, fresh=fresh)
        instance.outlives_module = True
        return _up(instance)

    return get


@dataclass(frozen=True)
class Start:
    started: bool
    log: str
    instance: Instance


@pytest.fixture
def try_start(instance_with: Callable[..., Instance], pool: Pool) -> Callable[[Overrides], Start]:
    """`try_start(env)`: whether a fresh server starts with these settings, and its log."""

    def attempt(env: Overrides) -> Start:
        try:
            server = instance_with(env, fresh=True)
        except (SetupError, StartError) as error:
            cause = error.__cause__ or error
            if not isinstance(cause, StartError):
                raise
            return Start(False, cause.log, pool.get(env, fresh=True))
        return Start(True, server.log_since(0), server)

    return attempt


@pytest.fixture(scope="session")
def _cluster(pool: Pool) -> Iterator[Cluster]:
    with Cluster(pool, {}) as made:
        yield made


@pytest.fixture
def cluster(_cluster: Cluster) -> Cluster:
    """Two servers on one Postgres and one Redis: `first, second = cluster`."""
    return _cluster.begin_test()


@pytest.fixture
def cluster_with(pool: Pool) -> Iterator[Callable[..., Cluster]]:
    """`cluster_with(env, size=2)`: a cluster with these settings, for this test alone."""
    with ExitStack() as stack:
        yield lambda env, size=2: stack.enter_context(Cluster(pool, env, size)).begin_test()


@pytest.fixture
def make_user(pool: Pool) -> Callable[..., Actor]:
    """`make_user(role="user", name=, email=, password=, on=)`: a new account, on `instance` by default."""

    def make(role: str = "user", *, on: Instance = pool.shared, **details: Any) -> Actor:
        return actors.create(on, role, **details)

    return make


@pytest.fixture
def admin(instance: Instance) -> Actor:
    """A new admin. The primary admin is `actors.owner_of(instance)`."""
    return actors.create(instance, "admin")


@pytest.fixture
def user(instance: Instance) -> Actor:
    return actors.create(instance)


@pytest.fixture
def cast(instance: Instance) -> Cast:
    """The people of `harness.access`."""
    return Cast(instance)


@pytest.fixture
def preserve(pool: Pool) -> Callable[..., None]:
    """`preserve(*sections, on=)`: put these global settings back after the test, which spares a restart."""

    def remember(*sections: str, on: Instance = pool.shared) -> None:
        # If this fails, the settings differ from the baseline, and the server starts over.
        on.until_test_ends.enter_context(suppress(SetupError, httpx.TransportError))
        for section in sections:
            on.until_test_ends.enter_context(config.preserved(actors.owner_of(on).client(), section))

    return remember


@pytest.fixture
def configure(pool: Pool, preserve: Callable[..., None]) -> Callable[..., None]:
    """`configure("admin", ENABLE_SIGNUP=True, on=)`: change global settings for this test."""

    def change(section: str, /, *, on: Instance = pool.shared, **changes: Any) -> None:
        preserve(section, on=on)
        config.change(on.client(), section, **changes)

    return change


@pytest.fixture
def redis(this_run: Run) -> Iterator[Redis]:
    """A real Redis of the test's own, whatever the mode: `instance_with(redis.env)`."""
    with start_redis(this_run.scratch) as server:
        yield server


@pytest.fixture(scope="session")
def postgres(pool: Pool) -> Postgres:
    """The worker's Postgres, for a test that needs a database of its own in every mode."""
    return pool.site.postgres


@pytest.fixture
def pandoc() -> None:
    """For a test of a loader that runs pandoc."""
    PANDOC.path()


def _up(instance: Instance) -> Instance:
    instance.use()
    return instance
