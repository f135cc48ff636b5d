"""`invoke rehearse`: upgrade a copy of some data, and compare what is there before and after."""

import os
import re
import secrets
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from packaging.version import Version

from harness.errors import HarnessError, SetupError
from harness.instance.instance import Instance
from harness.instance.log import tracebacks
from harness.instance.run import start_run
from harness.instance.site import Site
from harness.services.startup import StartError
from harness.settings import Settings
from harness.steps import step
from harness.target.resolve import prepare
from harness.target.spec import ReleaseSpec, parse
from harness.upgrade import census, dumps, survey
from harness.upgrade.copying import copy_folder
from harness.upgrade.datasets import data_set
from harness.upgrade.disarming import disarm
from harness.upgrade.manifest import Manifest
from harness.upgrade.migrations import migrate
from harness.upgrade.reading import Readers
from harness.upgrade.servers import opened, postgres_of, site_of
from harness.upgrade.storage import Storage, new_storage
from harness.workflows import runs
from harness.workflows.arguments import by_suite
from harness.workflows.rehearse_inputs import REPORTS, Inputs
from harness.workflows.rehearse_report import Report
from harness.workflows.standalone import echoing_site

_KEEP_LOGS = "Set OPEN_WEBUI_LOG_DIR to keep the logs, which may quote your data."


def rehearse(settings: Settings, inputs: Inputs, tests: Sequence[str] = ()) -> bool:
    """Print the verdict and write it. False is a finding."""
    inputs.check()
    Report.remove(REPORTS)
    suites = by_suite(tests) if tests else {}
    on_postgres = inputs.dump or (not inputs.data and (inputs.postgres or settings.database == "postgres"))
    settings = settings.model_copy(update={"database": "postgres" if on_postgres else "sqlite", "coverage": False})
    old, new = (prepare(_aimed(settings, name)) for name in (inputs.old, inputs.new))
    if Version(new.version) < Version(old.version):
        raise HarnessError(f"{new.version} is older than {old.version}. Name the old target first.")
    source = (
        "a copy of your own"
        if inputs.is_own_data
        else "seeded" + (f" with {inputs.scale:,} more chats" if inputs.scale else "")
    )
    report = Report(
        f"Open WebUI {old.version}, {old.code.description}",
        f"Open WebUI {new.version}, {new.code.description}",
        f"{source}, on {'Postgres' if on_postgres else 'SQLite'}",
    )
    # First, since the suites may have things to download.
    _run_tests(suites, inputs.new, settings, report)

    with ExitStack() as stack:
        run = stack.enter_context(start_run(_aimed(settings, inputs.new), install=True))
        if run.exposed and inputs.is_own_data:
            raise HarnessError(
                f"There is no network namespace, since {run.exposed}. Your data holds real connections, webhooks and "
                "automations, so it is not opened without one. Run this as root on Linux, or without --data and --dump."
            )
        new_site = stack.enter_context(echoing_site(run))
        old_site = stack.enter_context(site_of(old, run, new_site.around.provider_url))
        storage = stack.enter_context(new_storage(run.scratch, postgres_of(new_site)))
        manifest = None
        if inputs.is_own_data:
            _copy_own(inputs, storage, old_site, report)
        else:
            seeded = data_set(old, new_site, inputs.scale)
            seeded.copy_to(storage, new_site)
            manifest = seeded.manifest
            report.untested.append("Your own data, settings and plugins: see --data and --dump.")
        key = manifest.secret_key if manifest else secrets.token_hex()
        _Rehearsal(old_site, new_site, storage, key, manifest, report).perform()
    report.untested.append("Your environment variables, single sign-on, outside stores, and several servers at once.")
    report.write(REPORTS)
    print(f"\n{report.page()}\nThis page and all ids are in {REPORTS}.")
    return report.is_good


def _aimed(settings: Settings, target: str) -> Settings:
    """OWUI_TEST_VERSION describes a fork, and never a release."""
    version = None if isinstance(parse(target), ReleaseSpec) else settings.version
    return settings.aimed_at(target).model_copy(update={"version": version})


def _run_tests(suites: dict[str, list[str]], target: str, settings: Settings, report: Report) -> None:
    if not suites:
        report.untested.append("The features of the new release: see --tests, and `invoke compare`.")
        return
    os.environ["OWUI_TEST_DATABASE"] = settings.database
    outcomes: Counter[str] = Counter()
    for suite, arguments in suites.items():
        with step(f"Running {suite} on the new target; its log is {REPORTS / suite}.log"):
            results = runs.run_suite(suite, target, arguments, REPORTS / suite)
        outcomes.update(result.outcome for result in results.values())
        report.failures += [f"test failed: {test}" for test, result in results.items() if result.outcome == "failed"]
    if not outcomes["passed"] and not outcomes["failed"]:
        raise HarnessError("--tests chose no test that applies to the new target. Check its paths and options.")
    counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
    report.checks.append(f"tests of the new target, on their own data: {counts}")


def _copy_own(inputs: Inputs, storage: Storage, old_site: Site, report: Report) -> None:
    with step("Copying your data"):
        if inputs.data:
            copy_folder(inputs.data, storage.folder)
        if inputs.dump and (failed := dumps.restore(old_site.run.scratch, inputs.dump, storage)):
            report.untested.append(
                f"{len(failed)} statements of the dump that failed here, the first in its line {failed[0]}. "
                "None of them held a table or rows."
            )
    try:
        if not storage.tables().keys() >= {"user", "auth", "chat", "config", "file", "tool", "function"}:
            raise HarnessError("The database lacks tables of Open WebUI. Name the one that your server uses.")
        disarm(storage, run_plugins=inputs.run_plugins)
    except sqlite3.DatabaseError as error:
        raise HarnessError(f"Cannot read the copy of your database: {error}. Check the original.") from None
    own = migrate(old_site, storage)
    if own.steps or own.failure:
        found = f"would run {len(own.steps)} migrations on it" if own.steps else f"cannot open it ({own.failure})"
        raise HarnessError(
            f"Your data was not written by {old_site.run.target.version}, which {found}. "
            "Name as OLD the release that your server runs."
        )
    report.untested.append("Searching your vectors, which needs your embedding model; values that are encrypted.")
    if not inputs.run_plugins:
        report.untested.append("Whether your tools and functions still load: see --run-plugins.")


@dataclass(frozen=True)
class _Rehearsal:
    old: Site
    new: Site
    storage: Storage
    secret_key: str
    # None for an operator's own data.
    manifest: Manifest | None
    report: Report

    def perform(self) -> None:
        report, storage = self.report, self.storage
        readers = Readers(storage, self.secret_key)
        with step("Reading as each account on the old release"), ExitStack() as stack:
            if isinstance(instance := self._start(self.old, stack), str):
                raise HarnessError(f"The old release does not start on the data: {instance}")
            before = readers.survey(instance)
        self._note_gaps(readers, before)
        report.before = Counter(kind for kind, _ in before.things)
        rows = census.take(storage)

        with step("Migrating"):
            migration = report.migration = migrate(self.new, storage)
        if migration.failure:
            during = f"The migration {list(migration.steps)[-1]}" if migration.steps else "Loading the new release"
            report.failures.append(f"{during} failed: {migration.failure}. {self._cause(migration.log)}")
            report.rows = list(census.compare(rows, census.take(storage)))
        else:
            with step("Reading as each account on the new release"), ExitStack() as stack:
                instance = self._start(self.new, stack)
                report.rows = list(census.compare(rows, census.take(storage)))
                if isinstance(instance, str):
                    report.failures.append(f"The new release does not start: {instance}")
                else:
                    self._read_back(instance, readers, before)
        with step("Starting the old release on the result"), ExitStack() as stack:
            report.way_back = self._way_back(self._start(self.old, stack))

    def _start(self, site: Site, stack: ExitStack) -> Instance | str:
        """The server, or why it died."""
        try:
            # A plugin's requirements would be installed into an environment that other runs share.
            env = {"ENABLE_PIP_INSTALL_FRONTMATTER_REQUIREMENTS": "false"}
            return stack.enter_context(opened(site, self.storage, self.secret_key, **env))
        except SetupError as error:
            if not isinstance(cause := error.__cause__, StartError):
                raise
            if "did not come up" in (problem := str(cause).partition(" The end of its log")[0]):
                raise HarnessError(f"{problem} Try on a faster or a quieter machine.") from None
            return self._cause(cause.log)

    def _cause(self, log: str) -> str:
        """An error's message may quote a row, so of an operator's data only its kind is given."""
        errors = re.findall(r"^((?:\w+\.)*\w*(?:Error|Exception))(: .*)?$", log, re.MULTILINE)
        kind, message = errors[-1] if errors else ("No error was logged", "")
        return f"{kind}{message:.200}" if self.manifest else f"{kind}. {_KEEP_LOGS}"

    def _note_gaps(self, readers: Readers, before: survey.Survey) -> None:
        if not before.count("account"):
            raise HarnessError(f"The old release lets no account of this data in, so nothing was read. {_KEEP_LOGS}")
        unread = {
            "accounts": len(readers.tokens) - before.count("account"),
            "chats": sum(map(len, readers.owned["chat"].values())) - before.count("chat"),
            "files' contents": sum(map(len, readers.owned["file"].values()))
            - sum(bool(fields["bytes"]) for (kind, _), fields in before.things.items() if kind == "file"),
        }
        if gaps := ", ".join(f"{what} {count:,}" for what, count in unread.items() if count > 0):
            self.report.untested.append(f"What the old release does not show, of which only rows are compared: {gaps}.")

    def _read_back(self, instance: Instance, readers: Readers, before: survey.Survey) -> None:
        report = self.report
        report.things = list(survey.compare(before, readers.survey(instance)))
        touched = {(each.kind, each.id) for each in report.things}
        report.intact = Counter(key[0] for key in before.things if key not in touched)
        if self.manifest:
            report.failures += (broken := [f"{line:.200}" for line in self.manifest.broken(instance)])
            if not broken:
                report.checks.append(
                    f"{len(self.manifest.facts)} facts of the manifest: passwords, sessions, searches and refusals"
                )

    def _way_back(self, instance: Instance | str) -> str:
        if isinstance(instance, str):
            return f"The old release does NOT start on the result: {instance}"
        if errors := tracebacks(instance.log_since(0)):
            return f"The old release starts on the result, but with errors: {self._cause(errors[0])}"
        return "The old release still starts on the result."
