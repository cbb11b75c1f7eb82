"""What a verdict rests on, so that it outlives a change to code that its tests never entered.

A project is taken apart into the bodies of its functions and the rest, its frame. Any change to the frame, or
to a body that runs at import, voids every verdict.
"""

from bisect import bisect_right
from collections.abc import Collection
from dataclasses import dataclass

import msgspec

from murunner.files import digest
from murunner.model import Edit, members
from murunner.python.coverage import Coverage, Reach
from murunner.python.project import Project


class Evidence(msgspec.Struct, frozen=True, array_like=True):
    project: str = ""  # The digest of all files, where nothing less will do.
    functions: tuple[str, ...] = ()
    lines: tuple[int, ...] | None = None  # Those that reach the mutant, counted from its function's first.
    digest: str = ""


@dataclass(frozen=True)
class Body:
    name: str
    first: int
    start: int  # The first line after the signature and the docstring.
    last: int
    digest: str


def growth_of(edit: Edit, content: bytes) -> int:
    """How many lines it adds to the file."""
    return edit.replacement.count(b"\n") - content.count(b"\n", edit.start, edit.end)


class Registrar:
    def __init__(self, project: Project, coverage: Coverage) -> None:
        self._project, self._coverage = project, coverage
        self._bodies: dict[str, list[Body]] = {}
        self._named: dict[str, Body] = {}
        frame: list[bytes | str] = []
        for path, content in project.snapshot.files.items():
            outline = coverage.survey.outlines.get(path)
            frame += (path, content if outline is None else self._take_apart(path, outline))
        imported = coverage.survey.imported.items()
        at_import = {
            b for path, lines in imported for n in lines if (b := self._at(path, n)) and n >= b.start
        }
        self.frame = digest(*frame, *sorted(body.digest for body in at_import))
        self._writers = digest(*coverage.names(coverage.writers), str(coverage.survey.is_entangled))

    def _take_apart(self, path: str, outline: list[tuple[str, int, int, int]]) -> str:
        lines = self._project.snapshot.read(path).splitlines()
        rest, done = [], 0
        for name, first, start, last in outline:
            name = f"{path} {name}"
            while name in self._named:
                name += "'"
            text = b"\n".join(lines[start - 1 : last])
            self._named[name] = body = Body(name, first, start, last, digest(name, text))
            self._bodies.setdefault(path, []).append(body)
            # A function is a generator, for all to see, before its body runs.
            rest += [*lines[done : start - 1], b"yield" * (b"yield" in text)]
            done = last
        return digest(*rest, *lines[done:])

    def _at(self, path: str, line: int) -> Body | None:
        bodies = self._bodies.get(path, [])
        index = bisect_right(bodies, line, key=lambda body: body.first) - 1
        return bodies[index] if index >= 0 and line <= bodies[index].last else None

    def first_line(self, edit: Edit, content: bytes) -> int:
        return len((content[: edit.start] + b".").splitlines())

    def around(self, edit: Edit, content: bytes) -> Body | None:
        return self._at(edit.path, self.first_line(edit, content))

    def position(self, edit: Edit, content: bytes) -> str:
        """Says where an edit is in terms that a change to another function's body leaves alone."""
        line, body = self.first_line(edit, content), self.around(edit, content)
        column = edit.start - max(content.rfind(end, 0, edit.start) for end in (b"\n", b"\r"))
        if body:
            where = f"{body.digest} {line - body.first}"
        else:
            before = (body for body in self._bodies.get(edit.path, []) if body.last < line)
            where = f"{edit.path} {line - sum(body.last + 1 - body.start for body in before)}"
        return digest(where, str(column), content[edit.start : edit.end], edit.replacement)

    def evidence(
        self,
        edit: Edit,
        content: bytes,
        lines: list[int] | None,
        entered: Collection[tuple[str, int]],
        killer: str,
    ) -> Evidence:
        """`killer` is empty unless one test decided alone."""
        body = self.around(edit, content)
        # Code that was loaded from the mutated file may have moved, and code that was there before has not.
        growth = growth_of(edit, content)
        moved = [(path, line - growth) for path, line in entered if growth and path == edit.path]
        places = [*entered, *moved]
        names = tuple(sorted({found.name for path, line in places if (found := self._at(path, line))}))
        relative = tuple(line - body.first for line in lines) if body and lines is not None else None
        reach = self._coverage.reach({edit.path: lines if body else None})
        return Evidence("", names, relative, self._digest(names, reach, killer))

    def reach_if_valid(self, edit: Edit, content: bytes, evidence: Evidence, killer: str) -> Reach | None:
        if not all(name in self._named for name in evidence.functions):
            return None
        body = self.around(edit, content)
        lines = (
            [line + body.first for line in evidence.lines] if body and evidence.lines is not None else None
        )
        reach = self._coverage.reach({edit.path: lines})
        return reach if self._digest(evidence.functions, reach, killer) == evidence.digest else None

    def _digest(self, functions: tuple[str, ...], reach: Reach, killer: str) -> str:
        coverage = self._coverage
        chosen = coverage.bits([killer]) if killer else reach.tests
        tests = (coverage.tests[position] for position in members(chosen))
        return digest(
            self._writers,
            repr(
                (reach.at_import, reach.is_general, [(test.name, test.is_blind, test.read) for test in tests])
            ),
            *(self._named[name].digest for name in functions),
        )
