"""Doing one thing for each subject, and going on past those that fail."""

import traceback
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from murunner.engine.protocol import Progress
from murunner.errors import MurunnerError
from murunner.study.records import SubjectRow

# Shows a heading, and then the progress of the work under it.
Watch = Callable[[str], AbstractContextManager[Progress]]
Failures = dict[str, MurunnerError]  # By the subject's name.


def for_each(
    subjects: Sequence[SubjectRow], doing: str, watch: Watch, action: Callable[[SubjectRow, Progress], None]
) -> Failures:
    failures: Failures = {}
    for number, subject in enumerate(subjects, 1):
        with watch(f"{doing} {subject.algorithm_name} ({number} of {len(subjects)})") as progress:
            try:
                action(subject, progress)
            except OSError:
                raise  # A full disk, which the next subject would meet too.
            except MurunnerError as error:
                failures[subject.algorithm_name] = error
            except Exception:
                fault = f"This is a fault in murunner. Please report it.\n{traceback.format_exc()}"
                failures[subject.algorithm_name] = MurunnerError(fault)
            if subject.algorithm_name in failures:
                progress.note(f"{subject.algorithm_name} failed. The cause follows at the end.")
    return failures
