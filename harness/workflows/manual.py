"""`invoke docs`: the parts of the manual that are written from the code."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from pydantic import AliasChoices

from harness.errors import HarnessError
from harness.plugin.results import Result
from harness.project import IS_INSTALLED, ROOT
from harness.settings import Settings
from harness.target.model import PINNED
from harness.workflows import runs
from harness.workflows.arguments import NAMES

_BEGIN, _END = "<!-- Written by `invoke docs` -->\n", "<!-- End -->\n"


def settings_table() -> Iterator[str]:
    yield from ("| Variable | Default | Meaning |", "|---|---|---|")
    for name, field in Settings.model_fields.items():
        aliases = field.validation_alias
        variables = aliases.choices if isinstance(aliases, AliasChoices) else [aliases]
        default = int(field.default) if isinstance(field.default, bool) else field.default
        default = "~/.cache/owui-tests" if name == "cache_dir" else default  # Its value depends on the machine.
        cells = ", ".join(f"`{each}`" for each in variables), "" if default in (None, "") else f"`{default}`"
        yield f"| {' | '.join(cells)} | {' '.join(str(field.description).split())} |"


def bugs_table(tests: Mapping[str, Result]) -> Iterator[str]:
    modules: dict[tuple[str, str], set[str]] = defaultdict(set)
    for test, result in tests.items():
        module = test.partition("::")[0]
        for bug in result.bugs:
            only = f" (on {bug.database} only)" if bug.database else ""
            modules[module.split("/")[1], f"{bug}{only}"].add(module)
    yield from (f"Open WebUI {PINNED} has {len(modules)}.", "", "| Area | Bug | Module |", "|---|---|---|")
    for (area, reason), found in sorted(modules.items()):
        as_text = re.sub(r"([\\|<>*_`\[\]&])", r"\\\1", reason)
        yield f"| {area} | {as_text} | {', '.join(f'[{each}](../suites/{each})' for each in sorted(found))} |"


def generate(*, check: bool) -> bool:
    """Write the pages; or, with `check`, say whether they are as they would be written."""
    if IS_INSTALLED:
        raise HarnessError("The manual is not part of the installed package. Run `invoke docs` in a clone.")
    tests: dict[str, Result] = {}
    for suite in NAMES:
        tests |= runs.collect(suite, [], Path("reports/docs", suite))
    is_current = True
    for name, lines in {"targets.md": settings_table(), "known-bugs.md": bugs_table(tests)}.items():
        page = ROOT / "docs" / name
        text = page.read_text(encoding="utf-8")
        written = "".join([text.partition(_BEGIN)[0], _BEGIN, *(f"{line}\n" for line in lines), _END])
        written += text.partition(_END)[2]
        if not check:
            page.write_text(written, encoding="utf-8")
        elif written != text:
            print(f"docs/{name} is out of date. Run `invoke docs`.")
            is_current = False
    return is_current
