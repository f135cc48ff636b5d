"""What junit.xml says of its own run, so that the reports of several machines can be checked against each other."""

import os
import xml.etree.ElementTree as ET
from collections.abc import Generator
from pathlib import Path
from typing import Literal

import pytest
from pydantic import BaseModel

from harness.plugin.outcomes import TEST_ID
from harness.plugin.session import RUN
from harness.plugin.shards import SHARE, Share
from harness.plugin.suites import suite_folder

# The names of a property of the test suite, and of one of each test case.
MANIFEST, CASE_ID = "owui-tests", "id"


class Manifest(BaseModel):
    format: Literal[1] = 1
    suite: str
    database: Literal["sqlite", "postgres"]
    redis: bool
    target: str
    # The same on every machine that has the same backend, wherever it came from.
    code: str
    status: int
    # None if the run ended before it had collected.
    share: Share | None

    @property
    def session(self) -> str:
        """As nox names it."""
        return self.suite + "-postgres" * (self.database == "postgres") + "-redis" * self.redis


def pytest_configure(config: pytest.Config) -> None:
    if (path := config.getoption("xmlpath", None)) and not hasattr(config, "workerinput"):
        config.pluginmanager.register(Describer(Path(os.path.expandvars(path)).expanduser().absolute()))


class Describer:
    def __init__(self, junit: Path) -> None:
        self._junit = junit

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        report.user_properties.append((CASE_ID, getattr(report, TEST_ID, report.nodeid)))

    @pytest.hookimpl(wrapper=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None]:
        """pytest writes the file before the exit status is settled, so this adds to it afterwards."""
        yield
        if not self._junit.is_file():
            return
        run = session.config.stash[RUN]
        manifest = Manifest(
            suite=suite_folder(session.config).name,
            database=run.settings.database,
            redis=run.settings.redis,
            target=str(run.target),
            # The cache names its entries after their content.
            code=f"{run.target.version} {os.path.relpath(run.target.code.backend, run.settings.cache_dir)}",
            status=session.exitstatus,
            share=session.config.stash.get(SHARE, None),
        )
        tree = ET.parse(self._junit)
        suite = tree.getroot()[0]
        if (properties := suite.find("properties")) is None:
            suite.insert(0, properties := ET.Element("properties"))
        ET.SubElement(properties, "property", name=MANIFEST, value=manifest.model_dump_json())
        tree.write(self._junit, encoding="utf-8", xml_declaration=True)
