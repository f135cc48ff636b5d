"""`invoke seed-upgrade-data`: make data sets ahead of the tests that would make them."""

import sys
from collections.abc import Iterable
from itertools import dropwhile
from typing import Any

from invoke.parser.argument import Argument
from invoke.tasks import Task

from harness.instance.run import start_run
from harness.settings import Settings
from harness.target.resolve import prepare
from harness.upgrade.datasets import data_set
from harness.workflows.standalone import echoing_site


class WithVersions(Task[Any]):
    """invoke has no argument that repeats. This gives `**versions` one for each word after the task's name."""

    def get_arguments(self, ignore_unknown_help: bool | None = None) -> list[Argument]:
        after = list(dropwhile(lambda word: word.replace("-", "_") != self.name, sys.argv))[1:]
        count = sum(not word.startswith("-") for word in after)
        versions = [Argument(f"version{number or ''}", positional=True) for number in range(max(count, 1))]
        return versions + [each for each in super().get_arguments(ignore_unknown_help) if each.name != "versions"]


def seed(settings: Settings, versions: Iterable[str]) -> None:
    aimed = [settings.aimed_at(version) for version in versions]
    releases = [prepare(each) for each in aimed]
    with start_run(aimed[0], install=True) as run, echoing_site(run) as site:
        for release in releases:
            made = data_set(release, site)
            print(f"{release.version}: {len(made.manifest.facts)} facts in {made.folder / 'manifest.json'}")
