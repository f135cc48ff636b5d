"""The first step of a workflow: check its inputs, and print its outputs as `name=value` lines.

Inputs arrive as the variables INPUT_<NAME>. What is printed has been matched or made here, so it is safe to pass on.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence

from harness.errors import HarnessError
from harness.settings import read_settings
from harness.target.archives import Archives
from harness.target.model import PINNED
from harness.target.spec import ReleaseSpec, parse
from harness.workflows import runs
from harness.workflows.arguments import NAMES
from harness.workflows.shards.folding import SHARDED
from harness.workflows.shards.merge import names

_IN_SHARDS = [f"{suite}{mode}" for suite in SHARDED for mode in ("", "-postgres-redis")]
SESSIONS = [*_IN_SHARDS, *(suite for suite in NAMES if suite not in SHARDED)]
# A matrix holds 256 jobs.
_MOST_SHARDS = 60
_REPOSITORY = re.compile(r"(?:https://github\.com/)?([A-Za-z0-9][\w-]*/[\w.-]+?)(?:\.git)?/?", re.ASCII)


def plan(inputs: Mapping[str, str]) -> dict[str, str]:
    repository, ref, version, shards, report_only = (
        inputs.get(f"INPUT_{name}", "").strip() for name in ("REPOSITORY", "REF", "VERSION", "SHARDS", "REPORT_ONLY")
    )
    if repository and version:
        raise HarnessError("Give `version` for a release, or `repository` and `ref` for source, but not both.")
    if ref and not repository:
        raise HarnessError("`ref` needs the `repository` that has it, such as open-webui/open-webui.")
    if not (found := _REPOSITORY.fullmatch(repository)) and repository:
        raise HarnessError(f"`repository` is OWNER/NAME on GitHub, not {repository!r}.")
    if ref and not re.fullmatch(r"\w[^\s:]*", ref):
        raise HarnessError(f"`ref` is a branch, a tag or a full commit id, not {ref!r}.")
    if shards and shards not in map(str, range(1, _MOST_SHARDS + 1)):
        raise HarnessError(f"`shards` is a whole number from 1 to {_MOST_SHARDS}, not {shards!r}.")
    if unknown := [name for name in names(report_only) if name not in SESSIONS]:
        raise HarnessError(f"`report-only` has {unknown[0]!r}. Choose from {', '.join(SESSIONS)}.")
    jobs = [
        {"session": session, "shard": shard, "shards": count, "gates": session not in names(report_only)}
        for session in SESSIONS
        for count in [int(shards or 4) if session in _IN_SHARDS else 1]
        for shard in range(1, count + 1)
    ]
    return {
        "repository": found[1] if found else "",
        "ref": ref,
        "version": "" if repository else _release(version),
        "pinned": str(PINNED),
        "sessions": " ".join(SESSIONS),
        "jobs": json.dumps(jobs),
    }


def _release(version: str) -> str:
    """`latest` is looked up once, so that every job tests the same."""
    try:
        spec = parse(version or str(PINNED))
    except HarnessError:
        spec = None
    if not isinstance(spec, ReleaseSpec):
        raise HarnessError(f"`version` is a release such as {PINNED}, or latest, not {version!r}.")
    return str(spec.version or Archives(read_settings()).index.releases()[-1])


def main(_: Sequence[str]) -> int:
    print(*(f"{name}={value}" for name, value in plan(os.environ).items()), sep="\n")
    return 0


if __name__ == "__main__":
    runs.exit_with(main)
