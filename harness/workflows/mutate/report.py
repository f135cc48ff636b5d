"""What a finished campaign leaves: the score as JSON, and the survivors with their diffs."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from harness.workflows.mutate.faults import Fault
from harness.workflows.mutate.operators import OPERATORS
from harness.workflows.mutate.trial import Verdict

RESULTS, SURVIVORS = "results.json", "survivors.txt"


def write(
    folder: Path, heading: Sequence[str], faults: Sequence[Fault], verdicts: Mapping[str, Verdict], package: Path
) -> str:
    """Write both files, and return the text of the second."""

    def score(of: str) -> dict[str, int]:
        outcomes = [verdicts[fault.id].outcome for fault in faults if of in (fault.kind, fault.operator)]
        return {"caught": outcomes.count("caught"), "total": len(outcomes)}

    parts = []
    for fault in sorted(faults, key=lambda fault: (fault.kind, fault.file, fault.lines.start)):
        if (verdict := verdicts[fault.id]).outcome == "survived":
            notes = [f"SURVIVED {fault}; tests that reach it: {verdict.reaching}"]
            notes += [
                f"  failed, but also without the fault, or not again alone: {each}" for each in verdict.discounted
            ]
            parts.append("\n".join([*notes, fault.diff((package / fault.file).read_bytes())]))
    table = []
    for kind, operators in OPERATORS.items():
        for label, counts in [(kind, score(kind)), *((f"  {name}", score(name)) for name in operators)]:
            if total := counts["total"]:
                table.append(f"{label:12}{counts['caught']:5} of {total:<5}caught{counts['caught'] / total:6.0%}")
    text = "\n\n".join([*parts, "\n".join(heading), "\n".join(table)]) + "\n"
    (folder / SURVIVORS).write_text(text, encoding="utf-8")
    (folder / RESULTS).write_text(json.dumps({kind: score(kind) for kind in OPERATORS}, indent=2) + "\n")
    return text
