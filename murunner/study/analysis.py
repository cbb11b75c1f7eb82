"""The step `analyse`: every table and figure, and the page that holds them all."""

from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from murunner.errors import UsageError
from murunner.python.operators.gates import classes
from murunner.python.options import Gates
from murunner.saved import read_rows
from murunner.study import drawing, figures, folder, tables
from murunner.study.collecting import gaps, staleness
from murunner.study.folder import Study
from murunner.study.languages import quantum_operators
from murunner.study.records import LineRow, MutantRow
from murunner.study.scores import frame, line_coverage
from murunner.study.subjects import short_names, stored_subjects
from murunner.study.typeset import Table, latex_document, render, table_files

RULES = {
    Gates.SIGNATURE: "with as many angles and as many qubits, if the project's Qiskit has it",
    Gates.STUDY: "with as many arguments",
}


def analyse(
    study: Study, data_file: Path | None = None, coverage_file: Path | None = None
) -> tuple[Table, list[str]]:
    """Gives the table per subject, and what the reader should know of the data."""
    if not (data_file or (study.folder / folder.DATA).is_file()):
        raise UsageError(
            f"{study.folder} has no {folder.DATA}. Run 'murunner study collect', or name one with --data."
        )
    notes = [] if data_file else gaps(study) + staleness(study)
    data_file = data_file or study.folder / folder.DATA
    rows = read_rows(data_file, MutantRow)
    if not any(row.status for row in rows):
        raise UsageError(
            f"{data_file} holds no mutant, so there is nothing to analyse. Try other --operators."
        )
    measured = coverage_file or study.folder / folder.COVERAGE
    lines = read_rows(measured, LineRow) if coverage_file or measured.is_file() else []
    coverage = line_coverage(lines)
    data = frame(rows, coverage, quantum_operators())
    names = _names(study, (row.target for row in rows))
    if unmeasured := [name for target, name in names.items() if target not in coverage]:
        notes.append(
            f"Coverage is unknown for {', '.join(unmeasured)}. 'murunner study coverage' measures it."
        )

    made = [
        tables.subjects_table(data, lines, names),
        tables.per_subject(data, names),
        tables.per_operator(data),
    ]
    files = {f"tables/{name}": content for table in made for name, content in table_files(table).items()}
    with drawing.styled():
        gates = study.settings.gates
        drawn = [] if study.is_java else [figures.gate_classes(classes(gates), RULES[gates])]
        drawn += [
            figures.times(data),
            figures.tests_until_kill(data, names),
            figures.kinds_of_kill(data),
            figures.coverage_and_score(data, coverage, names),
        ]
        files |= {f"figures/{each.name}.{kind}": each.save(kind) for each in drawn for kind in ("png", "pdf")}
    files["study.tex"] = latex_document(
        made, [(each.name, each.number, f"{each.title}. {each.caption}") for each in drawn]
    )
    files[folder.PAGE] = _page(study, made, drawn, files, notes)
    for name, content in files.items():
        study.write(name, content)
    return made[1], notes


def _names(study: Study, targets: Iterable[str]) -> dict[str, str]:
    """What each target is called, in the order of the names."""
    listed = {row.algorithm_full_name: row.algorithm_name for row in stored_subjects(study)}
    names = short_names(set(targets))
    if names.keys() <= listed.keys():
        names = {target: listed[target] for target in names}
    return dict(sorted(names.items(), key=lambda item: item[1].casefold()))


def _page(
    study: Study,
    made: Sequence[Table],
    drawn: Sequence[drawing.Drawn],
    files: Mapping[str, bytes],
    notes: Sequence[str],
) -> bytes:
    """It holds its images, so that it can be sent alone."""
    images = [(each, b64encode(files[f"figures/{each.name}.png"]).decode()) for each in drawn]
    return render(
        "page.html", title=f"Mutation study of {study.project.name}", notes=notes, tables=made, figures=images
    )
