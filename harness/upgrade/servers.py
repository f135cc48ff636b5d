"""Starting a release, the target or another, on a storage."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from harness.instance.instance import Instance
from harness.instance.run import Run
from harness.instance.site import Site
from harness.services.postgres import Postgres
from harness.target.model import Target
from harness.upgrade.storage import Storage


def site_of(other: Target, run: Run, provider_url: str) -> Site:
    """A place for servers of another release than the run's. Their lines are not measured."""
    settings = run.settings.model_copy(update={"coverage": False})
    return Site(replace(run, target=other, settings=settings), provider_url)


def postgres_of(site: Site) -> Postgres | None:
    """The site's Postgres, if that is the run's back end."""
    return site.postgres if site.run.settings.database == "postgres" else None


@contextmanager
def opened(site: Site, storage: Storage, secret_key: str, **env: str) -> Iterator[Instance]:
    """A server on that storage, which it migrates as it starts. If it cannot, that is a SetupError."""
    with closing(Instance(site, {**storage.env, "WEBUI_SECRET_KEY": secret_key, **env}, fresh=True)) as instance:
        instance.use()
        yield instance
        instance.server.stop()
