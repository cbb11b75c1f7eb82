"""mutation.json, in the schema of mutation-testing-elements, which Stryker's viewer and dashboard read."""

import re
from functools import cache
from typing import Any

import msgspec

from murunner import __version__
from murunner.model import Results, Status, members
from murunner.reports.changes import Changes
from murunner.reports.matrix import all_tests

STATUSES = {
    Status.KILLED: "Killed",
    Status.TIMEOUT: "Timeout",
    Status.LIVE: "Survived",
    Status.NO_COVERAGE: "NoCoverage",
    Status.COMPILE_ERROR: "CompileError",
    Status.ERROR: "RuntimeError",
}


def render(results: Results, changes: Changes) -> bytes:
    test_ids = {name: str(index) for index, name in enumerate(all_tests(results))}
    numbers = [test_ids[name] for name in results.run.tests]

    @cache  # Neighbours share their tests, and these lists are most of the file.
    def covered_by(covering: bytes) -> msgspec.Raw:
        return msgspec.Raw(
            msgspec.json.encode([numbers[index] for index in members(int.from_bytes(covering, "little"))])
        )

    files: dict[str, dict[str, Any]] = {}
    for mutant in results.mutants:
        change, *others = changes.of(mutant)
        file, span = change.file, change.replacement
        if file.path not in files:
            files[file.path] = {
                "language": results.run.language,
                "source": file.decode(file.content),
                "mutants": [],
            }
        also = f"Also changes {', '.join(other.file.path for other in others)}" if others else ""
        entry: dict[str, object] = {
            "id": mutant.id,
            "mutatorName": mutant.operator,
            "description": ". ".join(filter(None, [mutant.description, also])),
            "location": {"start": _position(span.start), "end": _position(span.end)},
            "replacement": span.text,
            "status": "Pending",
        }
        if verdict := results.verdicts.get(mutant.id):
            entry |= {"status": STATUSES[verdict.status], "duration": round(verdict.seconds * 1000)}
            if verdict.reason:
                entry["statusReason"] = verdict.reason
            if verdict.killers:
                entry["killedBy"] = [test_ids[name] for name in verdict.killers]
            if verdict.covering:
                entry["coveredBy"] = covered_by(verdict.covering)
        files[file.path]["mutants"].append(entry)

    test_files: dict[str, dict[str, list[dict[str, str]]]] = {}
    for name, id_ in test_ids.items():
        test_files.setdefault(re.split("#|::", name)[0], {"tests": []})["tests"].append(
            {"id": id_, "name": name}
        )
    return msgspec.json.encode(
        {
            "schemaVersion": "2",
            "thresholds": {"high": 80, "low": 60},
            "framework": {"name": "murunner", "version": __version__},
            "files": files,
            "testFiles": test_files,
        }
    )


def _position(place: tuple[int, int]) -> dict[str, int]:
    return {"line": place[0], "column": place[1]}
