"""The coverage report: lines in html/ and coverage.json, operations in routes.json, and both by area."""

import json
from collections import Counter
from contextlib import chdir
from pathlib import Path

from coverage import Coverage

from harness.measure import routes
from harness.measure.data import Data
from harness.target.model import Target


def write_report(data: Data, target: Target) -> list[str]:
    """Write the files, and return the tables to print."""
    tables = _lines(data, target)
    if data.openapi.exists():
        tables += ["", *_operations(data)]
    return [*tables, "", f"See {data.report_dir / 'html' / 'index.html'}"]


def _lines(data: Data, target: Target) -> list[str]:
    package, summary = target.code.backend / "open_webui", data.report_dir / "coverage.json"
    # From here, so that the report names files as open_webui/...
    with chdir(target.code.backend):
        measurement = Coverage(data_file=None, config_file=False)
        measurement.set_option("paths", {"target": [str(package), "*/backend/open_webui"]})
        measurement.set_option("report:exclude_lines", [])  # Nothing is left out, whatever the source asks for.
        measurement.combine([str(file) for file in data.folder.glob(f"{data.lines.name}.*")], keep=True)
        measurement.get_data().add_lines({str(file): [] for file in package.rglob("*.py")})
        measurement.json_report(outfile=str(summary))
        measurement.html_report(directory=str(data.report_dir / "html"), title=str(target))
    covered: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for name, file in json.loads(summary.read_bytes())["files"].items():
        covered[_area_of(name)] += file["summary"]["covered_lines"]
        total[_area_of(name)] += file["summary"]["num_statements"]
    return _table("statements", covered, total)


def _area_of(file: str) -> str:
    """A router and its model are one area. Elsewhere the top folder is."""
    _, top, *below = Path(file).with_suffix("").parts
    return below[0] if top in ("routers", "models") else f"{top}/" if below else top


def _operations(data: Data) -> list[str]:
    known = routes.operations(json.loads(data.openapi.read_bytes()))
    succeeded = routes.reached(known, data.calls())
    counts = {"total": len(known), "succeeded": len(succeeded), "missing": sorted(set(known) - succeeded)}
    (data.report_dir / "routes.json").write_text(json.dumps(counts, indent=2) + "\n")
    return _table("operations", Counter(map(routes.area_of, succeeded)), Counter(map(routes.area_of, known)))


def _table(what: str, reached: Counter[str], total: Counter[str]) -> list[str]:
    rows = sorted((reached[area] / count, area, reached[area], count) for area, count in total.items() if count)
    rows.append((reached.total() / total.total(), "all", reached.total(), total.total()))
    return [
        f"{what}, worst first",
        *(f"  {area:24}{some:7} of {count:<7}{share:7.1%}" for share, area, some, count in rows),
    ]
