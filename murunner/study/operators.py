"""The step `operators`: which ones a study uses, and which gates may stand for each other."""

from collections.abc import Sequence

from murunner.errors import UsageError
from murunner.python.operators.gates import equivalent_pairs
from murunner.study import folder
from murunner.study.folder import Study
from murunner.study.language import Described
from murunner.study.languages import language_of
from murunner.study.records import GateRow, OperatorRow, as_csv


def chosen_operators(study: Study, names: Sequence[str] = ()) -> list[str]:
    """The ids of the study's operators, or of those among them that are named."""
    language = language_of(study)
    own = [operator.id for operator in language.operators(language.operator_names)]
    named = [operator.id for operator in language.operators(names)] if names else own
    if not set(named) & set(own):
        raise UsageError(f"The study does not use {', '.join(names)}. Add that with --operators.")
    return [operator for operator in own if operator in named]


def describe(study: Study) -> str:
    """Writes the files, and gives the listing."""
    language = language_of(study)
    operators = language.operators(language.operator_names)
    rows = (OperatorRow(operator.name, operator.id, operator.type) for operator in operators)
    study.write(folder.OPERATORS, as_csv(OperatorRow, rows))
    if not study.is_java:
        pairs = (GateRow(*pair) for pair in equivalent_pairs(study.settings.gates))
        study.write(folder.GATES, as_csv(GateRow, pairs))
    listing = "\n".join(["# Mutation operators\n", *map(_entry, operators)])
    study.write(folder.LISTING, listing.encode())
    return listing


def _entry(operator: Described) -> str:
    lines = [
        f"{sign} {line}".rstrip()
        for sign, code in (("-", operator.before), ("+", operator.after))
        for line in code.splitlines()
    ]
    summary = operator.summary.rstrip(".")
    return "\n".join([f"## {operator.id} ({operator.type})\n", f"{summary}.\n", "```diff", *lines, "```\n"])
