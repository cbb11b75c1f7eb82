"""`murunner study`: its steps as commands. What each does is in `study_steps`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import typer

from murunner.cli import spelling
from murunner.cli import study_arguments as takes
from murunner.errors import Exit, UsageError
from murunner.phrases import did_you_mean

app = typer.Typer(
    rich_markup_mode=None,
    help="""Judge many subjects by many operators, and make tables and figures.

    \b
      murunner study all -project app    do the lot, in the folder murunner-study

    A study is a folder. It remembers the project and the other settings that any step was given, and every
    step can be repeated: it reuses what still holds.
    """,
)

STEPS: dict[str, tuple[type[takes.StudyArguments], str]] = {
    "all": (takes.WorkArguments, "Take every step from subjects to analyse."),
    "subjects": (takes.StudyArguments, "Pair each source file with its tests."),
    "operators": (takes.StudyArguments, "List the operators and the equivalent gates."),
    "coverage": (takes.SubjectArguments, "Measure the line coverage of each subject."),
    "jobs": (takes.StudyArguments, "Write one shell command per subject and operator."),
    "run": (takes.WorkArguments, "Judge the mutants, with one baseline per subject."),
    "collect": (takes.CollectArguments, "Join the results, and MutPy's reports, in one CSV."),
    "analyse": (takes.AnalyseArguments, "Make the tables, the figures and the page."),
    "compare": (takes.CompareArguments, "Show what a patch to the tests changes."),
}


def normalized(words: Sequence[str], steps: Mapping[str, spelling.Spellings]) -> list[str]:
    """The words after `study`, read as those of any other command are."""
    if not words or words[0] in spelling.HELP:
        return ["study", "--help"]
    if words[0] not in steps:
        hint = did_you_mean(words[0], steps) or f" The steps are {', '.join(steps)}."
        raise UsageError(f"'murunner study' takes a step first, and {words[0]} is none.{hint}")
    commands = {f"study {step}": spellings for step, spellings in steps.items()}
    command, *rest = spelling.normalized([f"study {words[0]}", *words[1:]], commands)
    return [*command.split(), *rest]


def _step(name: str, arguments: type[takes.StudyArguments]) -> Callable[..., Exit]:
    def invoke(**values: Any) -> Exit:
        from murunner.cli import study_steps

        return study_steps.take(name, arguments(**values))

    invoke.__signature__ = signature = inspect.signature(arguments)  # type: ignore[attr-defined]
    invoke.__annotations__ = {key: parameter.annotation for key, parameter in signature.parameters.items()}
    return invoke


for _name, (_arguments, _summary) in STEPS.items():
    app.command(_name, help=_summary)(_step(_name, _arguments))
