"""How a mutant must be loaded, and which tests it bears on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from murunner.model import Edit, Mutant
from murunner.python.court import Court
from murunner.python.coverage import Reach
from murunner.python.evidence import growth_of
from murunner.python.worker import Message


@dataclass(frozen=True)
class Bearing:
    lines: dict[str, list[int] | None]  # By changed file, those that must run for it to matter; None for any.
    reach: Reach
    is_fresh: bool  # It takes a new import.
    is_unrun: bool  # The change is outside functions, in a statement that never ran.
    is_rebound: bool = False  # The change is to a definition, and live functions get its values.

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
    if studied.get("is_definition"):
        if rebound := _rebound(court, mutant, files, studied):
            return rebound
        studied, lines = {}, dict.fromkeys(files)
    # A supplied mutant may bind any name, so only a generated one is followed by its place.
    place = _place(court, mutant.edits[0]) if court.are_generated else None
    if unrun := place and None in lines.values() and court.mentions.unrun(*place):
        lines = {mutant.edits[0].path: unrun}
    reach = coverage.reach(lines)
    is_added = any(path not in court.grounds.project.snapshot.files for path in files)
    is_swapped = studied.get("swappable") and not _is_quoted(court, mutant) and not reach.at_import
    is_fresh = is_added or (any(map(coverage.is_imported, files)) and not is_swapped)
    is_clear = not (survey.is_blind or survey.is_entangled or survey.read_at_import)
    if is_added:
        reach = replace(reach, is_general=True)
    elif reach.at_import and place and is_clear and (noticing := court.mentions.noticing(*place)) is not None:
        reach = replace(reach, tests=noticing | coverage.unseeing, is_general=False)
    return Bearing(lines, reach, is_fresh, bool(unrun))


def _is_quoted(court: Court, mutant: Mutant) -> bool:
    """A test reads the file, and code that stays in place would not match its new lines."""
    return any(court.coverage.is_read(edit.path) for edit in mutant.edits) and any(
        growth_of(edit, original(court, edit.path)) for edit in mutant.edits
    )


def binding_of(court: Court, mutant: Mutant) -> range | None:
    """The lines of the changed statement, if it may do no more than make a closure."""
    if not court.are_generated:
        return None
    edit = mutant.edits[0]
    path, first, last = _place(court, edit)
    body = court.registrar.around(edit, original(court, path))
    return None if body and first >= body.start else court.mentions.making_closure(path, first, last)


def _rebound(court: Court, mutant: Mutant, files: Mapping[str, bytes], studied: Message) -> Bearing | None:
    """None if the values may have been used before the tests."""
    if not studied["swappable"] or _is_quoted(court, mutant):
        return None
    reach = replace(court.coverage.reach(studied["lines"]), is_seen=True)
    if reach.at_import:
        return None
    if not reach.is_general and binding_of(court, mutant):  # One decorator's lines serve many functions.
        noticing = court.mentions.noticing(*_place(court, mutant.edits[0]))
        if noticing is not None:
            reach = replace(reach, tests=reach.tests & (noticing | court.coverage.unseeing))
    return Bearing(dict.fromkeys(files), reach, is_fresh=False, is_unrun=False, is_rebound=True)


def _place(court: Court, edit: Edit) -> tuple[str, int, int]:
    """The file, and the first and last line."""
    content = original(court, edit.path)
    text = content[edit.start : edit.end]
    first = len((content[: edit.start] + text[: len(text) - len(text.lstrip())] + b".").splitlines())
    return edit.path, first, first + text.strip().count(b"\n")
