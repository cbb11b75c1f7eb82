"""How a mutant must be loaded, and which tests it bears on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from murunner.model import Edit, Mutant
from murunner.python.court import Court
from murunner.python.coverage import Reach
from murunner.python.worker import Message


@dataclass(frozen=True)
class Bearing:
    lines: dict[str, list[int] | None]  # By changed file, those that must run for it to matter; None for any.
    reach: Reach
    is_fresh: bool  # It takes a new import.
    is_unrun: bool  # The change is outside functions, in a statement that never ran.

    @property
    def is_by_mentions(self) -> bool:
        """The tests were chosen by what they mention, so no import of another can touch what has changed."""
        return self.reach.at_import and not self.reach.is_general


def original(court: Court, path: str) -> bytes:
    snapshot = court.grounds.project.snapshot
    return snapshot.read(path) if path in snapshot.files else b""


def bearing_of(court: Court, mutant: Mutant, files: Mapping[str, bytes], studied: Message) -> Bearing:
    """`studied`: what the worker found as it compared the files with the originals."""
    coverage, survey = court.coverage, court.coverage.survey
    lines = studied.get("lines") or dict.fromkeys(files)
    # A supplied mutant may bind any name, so only a generated one is followed by its place.
    place = _place(court, mutant.edits[0]) if court.are_generated else None
    if unrun := place and None in lines.values() and court.mentions.unrun(*place):
        lines = {mutant.edits[0].path: unrun}
    reach = coverage.reach(lines)
    # Code that stays in place would not match the lines of the new file.
    is_quoted = any(map(coverage.is_read, files)) and any(
        edit.replacement.count(b"\n") != original(court, edit.path).count(b"\n", edit.start, edit.end)
        for edit in mutant.edits
    )
    is_added = any(path not in court.grounds.project.snapshot.files for path in files)
    is_swapped = studied.get("swappable") and not is_quoted and not reach.at_import
    is_fresh = is_added or (any(map(coverage.is_imported, files)) and not is_swapped)
    is_clear = not (survey.is_blind or survey.is_entangled or survey.read_at_import)
    if is_added:
        reach = replace(reach, is_general=True)
    elif reach.at_import and place and is_clear and (noticing := court.mentions.noticing(*place)) is not None:
        reach = replace(reach, tests=noticing | coverage.unseeing, is_general=False)
    return Bearing(lines, reach, is_fresh, bool(unrun))


def _place(court: Court, edit: Edit) -> tuple[str, int, int]:
    """The file, and the first and last line."""
    content = original(court, edit.path)
    text = content[edit.start : edit.end]
    first = len((content[: edit.start] + text[: len(text) - len(text.lstrip())] + b".").splitlines())
    return edit.path, first, first + text.strip().count(b"\n")
