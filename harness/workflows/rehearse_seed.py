"""`invoke seed-upgrade-data`: make data sets ahead of the tests that would make them."""

from collections.abc import Iterable

from harness.instance.run import start_run
from harness.settings import Settings
from harness.target.resolve import prepare
from harness.upgrade.datasets import data_set
from harness.workflows.standalone import echoing_site


def seed(settings: Settings, versions: Iterable[str]) -> None:
    aimed = [settings.aimed_at(version) for version in versions]
    releases = [prepare(each) for each in aimed]
    with start_run(aimed[0], install=True) as run, echoing_site(run) as site:
        for release in releases:
            made = data_set(release, site)
            print(f"{release.version}: {len(made.manifest.facts)} facts in {made.folder / 'manifest.json'}")
