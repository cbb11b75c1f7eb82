"""The mutants of a project's targets. Those of each file are kept by its content."""

import threading
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from murunner.engine.confinement import Confinement
from murunner.engine.limits import Limit
from murunner.engine.shelf import Entry
from murunner.errors import BaselineError
from murunner.files import digest, own_digest
from murunner.python.generate import Generation, facts_wanted, generate
from murunner.python.grounds import Grounds
from murunner.python.options import Gates

IMPORT_LIMIT = Limit(600.0, 30.0)
_FINDING: dict[str, threading.Lock] = {}  # The subjects of a study may want the same facts at once.


def import_modules(grounds: Grounds, names: Iterable[str]) -> dict[str, Any]:
    """What `helper/facts.py` finds in a throw-away process."""
    workspace = grounds.workspace()
    worker = grounds.start(workspace, Confinement(), "facts", modules=(names := list(names)))
    try:
        outcome = worker.listen(worker.lines[0], "facts", IMPORT_LIMIT)
    finally:
        worker.discard()
        workspace.discard()
    if "facts" not in outcome.said:
        raise BaselineError(
            f"Importing the targets fails, as {outcome.timeout or outcome.crash}. "
            f"Leave out scripts that act on import with --exclude.\n{worker.output[-2000:]}".strip()
        )
    facts: dict[str, Any] = outcome.said["facts"]["facts"]
    facts["failures"] = {name: why.replace(f"{outcome.root}/", "") for name, why in facts["failures"].items()}
    return facts


def load_facts(grounds: Grounds, sources: Mapping[str, bytes], operators: tuple[str, ...]) -> Any:
    project = grounds.project
    if (paths := facts_wanted(sources, operators)) is None:
        return None
    # Importing a `__main__` would run the program.
    wanted = [path for path in paths if not path.endswith("__main__.py")]
    # Installing or removing a package changes the time of the folder that it is in.
    installed = [(folder, Path(folder).stat().st_mtime_ns) for folder in project.python.libraries]
    setting = repr((project.snapshot.files, project.python, installed, wanted))
    entry = Entry("python-facts", key := digest(own_digest("python"), setting), dict[str, Any])
    with _FINDING.setdefault(key, threading.Lock()):
        if stored := entry.read():
            return stored
        facts = import_modules(grounds, (project.modules[path] for path in wanted))
        if not facts["failures"]:
            entry.write(facts)
        return facts


def load_generation(
    path: str, module: str, content: bytes, operators: tuple[str, ...], gates: Gates, facts: Any
) -> Generation:
    own = facts and (facts["inherited"].get(module), facts["failures"].get(module), facts["circuit"])
    setting = repr((path, module, operators, gates, own))
    entry = Entry("python-mutants", digest(own_digest("python"), setting, content), Generation)
    if not (generation := entry.read()):
        generation = generate({path: content}, operators, gates, facts, {path: module})
        entry.write(generation)
    return generation
