"""All that is needed to open a subject in either language, as plain data."""

from dataclasses import dataclass
from pathlib import Path

from murunner.engine.options import Generated, RunOptions, Supplied
from murunner.engine.protocol import Progress, Subject
from murunner.java.options import JavaOptions
from murunner.python.options import PythonOptions


@dataclass(frozen=True)
class Request:
    language: JavaOptions | PythonOptions
    mutants: Supplied | Generated
    options: RunOptions
    leave_out: tuple[Path, ...] = ()  # Our own folders, which may lie in the project but are no part of it.

    def open(self, progress: Progress) -> Subject:
        ours = tuple(folder for folder in self.leave_out if not self.language.project.is_relative_to(folder))
        if isinstance(self.language, JavaOptions):
            from murunner.java.subject import JavaSubject

            return JavaSubject(self.language, self.mutants, self.options, progress, ours)
        from murunner.python.subject import PythonSubject

        return PythonSubject(self.language, self.mutants, self.options, progress, ours)
