"""One of the two targets: what it says about itself when it boots, and its results, which are kept in the cache."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest.mock import patch

from harness.errors import HarnessError, SetupError
from harness.instance.environment import UNMEASURED
from harness.instance.http import ok
from harness.instance.instance import Instance
from harness.instance.run import start_run
from harness.plugin.results import RESULTS, Result
from harness.project import SUITES
from harness.settings import read_settings
from harness.steps import run_tool, step
from harness.target.cache import cached, digest, is_complete, prune
from harness.target.resolve import prepare
from harness.workflows import runs
from harness.workflows.standalone import echoing_site


class Side:
    def __init__(self, name: str, named: str, reports: Path) -> None:
        self._name, self._named, self._reports = name, named, reports
        self._env = runs.environment_for(named)
        with patch.dict(os.environ, self._env):
            self.settings = read_settings()
        self.target = prepare(self.settings).model_copy(update={"chosen_by": name})
        code = self.target.code
        trees = [SUITES, code.backend / "open_webui"]
        trees += [code.frontend] if code.frontend and not code.is_release else []
        trees += [code.source / "src", code.source / "static"] if code.source else []
        self._key = runs.results_key(self.settings, self.target, *trees)

    def boot(self) -> Any:
        """Its `openapi` and its `defaults`. A run leaves the network for good, so this takes another process."""

        def build(entry: Path) -> None:
            with step(f"Booting {self.target}"):
                command = [sys.executable, "-Pm", __name__]
                described = run_tool(command, env=self._env, failure=f"{self.target} does not boot.")
            (entry / "facts.json").write_text(described, encoding="utf-8")

        return json.loads((cached(self._entry("boot"), build) / "facts.json").read_bytes())

    def results(self, suite: str, arguments: Sequence[str]) -> dict[str, Result]:
        def build(entry: Path) -> None:
            (entry / "results.json").write_bytes(RESULTS.dump_json(self.run(suite, arguments, suite)))

        if is_complete(entry := self._entry(suite, *arguments)):
            print(f"Reusing the results of {suite} on {self.target}", flush=True)
        results = RESULTS.validate_json((cached(entry, build) / "results.json").read_bytes())
        prune(entry.parent)
        return results

    def run(self, suite: str, arguments: Sequence[str], label: str) -> dict[str, Result]:
        stem = self._reports / f"{self._name}-{label}"
        with step(f"Running {label} on {self.target}; its log is {stem}.log"):
            return runs.run_suite(suite, self._named, arguments, stem)

    def _entry(self, *parts: str) -> Path:
        return self.settings.cache_dir / "results" / digest(self._key, *parts)


def _flattened(settings: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for name, value in settings.items():
        if isinstance(value, dict) and value:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", json.dumps(value, sort_keys=True)


def _describe() -> Any:
    with start_run(read_settings(), install=True) as run, echoing_site(run) as site:
        with closing(Instance(site, UNMEASURED)) as instance:
            exported, openapi = (
                ok(instance.client().get(path)) for path in ("/api/v1/configs/export", "/openapi.json")
            )
        # These differ in each run.
        text = json.dumps(exported).replace(site.around.provider_url, "<provider>")
        defaults = dict(_flattened(json.loads(text.replace(site.around.nowhere, "<nowhere>"))))
        return {"openapi": openapi, "defaults": defaults}


if __name__ == "__main__":
    try:
        print(json.dumps(_describe()))
    except (HarnessError, SetupError) as error:
        sys.exit(str(error))
