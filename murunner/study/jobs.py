"""The step `jobs`: the work of `run` as shell commands that do not depend on each other."""

import shlex
import sys

from murunner.errors import UsageError
from murunner.study.folder import JOBS, Study
from murunner.study.operators import chosen_operators
from murunner.study.subjects import chosen_subjects


def write_jobs(study: Study) -> int:
    """Each job takes one core, since whatever runs the file decides how many run at once."""
    start = [sys.executable, "-P", "-m", "murunner", "study", "run", f"--out={study.folder}", "--jobs=1"]
    operators = chosen_operators(study)
    commands = [
        shlex.join([*start, f"--subject={subject.algorithm_name}", f"--only={operator}"])
        for subject in chosen_subjects(study)
        for operator in operators
    ]
    if any("\n" in command for command in commands):
        raise UsageError(
            "A job must fit on a line, but a folder or a subject has a line break in its name. Rename it."
        )
    text = "".join(f"{command}\n" for command in commands)
    study.write(JOBS, text.encode(errors="surrogateescape"))
    return len(commands)
