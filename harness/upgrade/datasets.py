"""Data sets: what a real release stored when it was seeded. They are made on demand, and kept in the cache."""

import secrets
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

from harness.errors import SetupError
from harness.fakes.models import embeddings
from harness.fakes.models.openai import Provider
from harness.instance.site import Site
from harness.steps import step
from harness.target.cache import cached, digest, prune
from harness.target.model import Target
from harness.upgrade import dumps, manifest
from harness.upgrade.copying import copy_folder
from harness.upgrade.manifest import Manifest
from harness.upgrade.seeding import conversations, people, workspace
from harness.upgrade.servers import opened, postgres_of, site_of
from harness.upgrade.storage import Storage, new_storage

# In order: the settings switch on what the others need.
_STEPS = (
    people.settings,
    people.accounts,
    conversations.history,
    conversations.messages,
    workspace.documents,
    workspace.workspace,
    workspace.plugins,
    workspace.personal,
)
# The sessions have to last for as long as the cache does.
_ENV = {"JWT_EXPIRES_IN": "1000w"}


@dataclass(frozen=True)
class DataSet:
    """A folder with `manifest.json`, `data/` and, from Postgres, `dump.sql`."""

    folder: Path

    @cached_property
    def manifest(self) -> Manifest:
        return Manifest.model_validate_json((self.folder / "manifest.json").read_bytes())

    def copy_to(self, storage: Storage, site: Site) -> None:
        """Fill an empty storage, and make its paths and its provider those of this site."""
        copy_folder(self.folder / "data", storage.folder)
        if storage.postgres and (failed := dumps.restore(site.run.scratch, self.folder / "dump.sql", storage)):
            raise SetupError(f"The lines {failed} of {self.folder / 'dump.sql'} could not be restored")
        storage.relink_files()
        then, now = self.manifest.provider_url, site.around.provider_url
        storage.edit_settings(lambda _, value: now if value == then else [now] if value == [then] else value)


def data_set(release: Target, site: Site, scale: int = 0) -> DataSet:
    """What that release stores, on the site's back end, with `scale` more chats."""
    settings = site.run.settings
    identity = "" if release.code.is_release else str(release.code.backend)
    name = f"{release.version}-{settings.database}-{scale}-{digest(identity, *_recipe())}"
    entry = cached(settings.cache_dir / "data-sets" / name, lambda entry: _seed(entry, release, site, scale))
    prune(entry.parent)
    return DataSet(entry)


def _recipe() -> list[bytes]:
    """The code that decides what a data set holds: the seeding, and the builders that it calls."""
    modules = {people, conversations, workspace}
    modules |= {used for module in modules for used in vars(module).values() if isinstance(used, ModuleType)}
    sources = {__file__, *(module.__file__ for module in [*modules, manifest, embeddings])}
    return [Path(source).read_bytes() for source in sorted(filter(None, sources))]


def _seed(entry: Path, release: Target, site: Site, scale: int) -> None:
    scratch = site.run.scratch
    with (
        step(f"Seeding Open WebUI {release.version}, once"),
        Provider(echo=True) as provider,
        site_of(release, site.run, provider.base_url) as old,
        new_storage(scratch, postgres_of(site)) as storage,
    ):
        written = Manifest(release=release.version, secret_key=secrets.token_hex(), provider_url=provider.base_url)
        with opened(old, storage, written.secret_key, **_ENV) as instance:
            seed = people.Seeding(instance, written)
            for fill in _STEPS:
                fill(seed)
            conversations.bulk(seed, scale)
            people.banner(seed, storage)
        # After a restart, or the upgrade would be blamed for what this release only held in memory.
        with opened(old, storage, written.secret_key) as instance:
            if wrong := list(written.broken(instance)):
                raise SetupError("\n".join([f"Open WebUI {release.version} does not read back its own data:", *wrong]))
        copy_folder(storage.folder, entry / "data")
        if storage.postgres:
            dumps.write_dump(scratch, storage, entry / "dump.sql", "--no-owner")
    (entry / "manifest.json").write_text(written.model_dump_json(indent=1), encoding="utf-8")
