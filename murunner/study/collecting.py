"""The step `collect`: one CSV from the jobs of a study and from MutPy's reports."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from murunner.errors import UsageError
from murunner.files import digest
from murunner.java.baseline import some_of
from murunner.python.operators import select
from murunner.saved import read_rows, read_text
from murunner.study.folder import DATA, FAILURE, IMPORTED, Study
from murunner.study.languages import language_of
from murunner.study.records import MutantRow, as_csv
from murunner.study.subjects import stored_subjects


def collect(study: Study, reports: Sequence[Path] = ()) -> list[MutantRow]:
    """The reports' rows are kept in the study, so they need to be named only once."""
    new = _read_reports(study, reports)
    files = [folder / DATA for _, folder in _jobs(study) if _is_done(folder)]
    files += sorted((study.folder / IMPORTED).glob("*.csv"))
    rows = {path: read_rows(path, MutantRow) for path in files} | {
        path: own for path, (_, own) in new.items()
    }
    if not rows:
        raise UsageError(
            f"{study.folder} has no results. Run 'murunner study run', or name MutPy's YAML reports."
        )
    first: dict[tuple[str, str | None], Path] = {}
    for path, own in rows.items():
        for row in (row for row in own if row.status):
            if (other := first.setdefault((row.target, row.operator), path)) != path:
                shown = [new[each][0] if each in new else each for each in (other, path)]
                raise _counted_twice(shown[0], shown[1], f"the {row.operator} mutants of {row.target}")
    for path, (_, own) in new.items():
        study.write(path, as_csv(MutantRow, own))
    collected = sorted(
        (row for own in rows.values() for row in own), key=lambda r: (r.target, r.operator or "")
    )
    study.write(DATA, as_csv(MutantRow, collected))
    return collected


def _counted_twice(first: Path, second: Path, what: str) -> UsageError:
    return UsageError(
        f"{first} and {second} both hold {what}, which would count twice. Collect one in another --out."
    )


def _read_reports(study: Study, places: Sequence[Path]) -> dict[Path, tuple[Path, list[MutantRow]]]:
    """Each report with its rows, by the file that is to keep them."""
    from murunner.study.mutpy import read_report

    known, found = {operator.id for operator in select(["classic", "quantum"])}, {}
    for report in dict.fromkeys(report for place in places for report in _reports_at(place)):
        rows = read_report(report, known)
        jobs = sorted({f"{row.target} {row.operator}" for row in rows})
        path = study.folder / IMPORTED / f"{digest(*jobs)}.csv"
        if path in found and rows[0].status:
            raise _counted_twice(
                found[path][0], report, f"the {rows[0].operator} mutants of {rows[0].target}"
            )
        if path not in found or rows[0].status:
            found[path] = report, rows
    return found


def _reports_at(place: Path) -> list[Path]:
    if not place.is_dir():
        return [place]
    if reports := sorted(path for path in place.rglob("[!.]*") if path.suffix.lower() in (".yaml", ".yml")):
        return reports
    raise UsageError(f"There is no YAML file under {place}. Name MutPy's reports, or a folder of them.")


def _jobs(study: Study) -> Iterator[tuple[str, Path]]:
    """The subject and the folder of each job of the study as it is now. Earlier ones are no part of it."""
    if subjects := stored_subjects(study):
        language = language_of(study)
        for operator in language.operators(language.operator_names):
            yield from (
                (row.algorithm_name, study.results(row.algorithm_name, operator.id)) for row in subjects
            )


def _is_done(folder: Path) -> bool:
    return (folder / DATA).is_file() and not (folder / FAILURE).exists()


def has_results(study: Study) -> bool:
    return any(_is_done(folder) for _, folder in _jobs(study))


def gaps(study: Study) -> list[str]:
    """What the collected data lacks."""
    if not (study.folder / "results").is_dir():
        return []
    missing = defaultdict(list)
    for subject, folder in _jobs(study):
        if not _is_done(folder):
            failed = (folder / FAILURE).exists()
            cause = (
                f"failed: {' '.join(read_text(folder / FAILURE).split())[:300]}" if failed else "did not run."
            )
            missing[subject, cause].append(folder.name)
    return [
        f"Left out of {subject}: {some_of(names, 3)}, which {cause}"
        for (subject, cause), names in missing.items()
    ]
