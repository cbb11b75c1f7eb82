"""The step `collect`: one CSV from the jobs of a study and from MutPy's reports."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

from murunner.errors import UsageError
from murunner.files import digest
from murunner.phrases import some_of
from murunner.python.operators import select
from murunner.saved import read_rows
from murunner.study.coverage import measured_version
from murunner.study.folder import DATA, IMPORTED, Study
from murunner.study.records import MutantRow, as_csv
from murunner.study.results import all_jobs


def collect(study: Study, reports: Sequence[Path] = ()) -> list[MutantRow]:
    """The reports' rows are kept in the study, so they need to be named only once."""
    new = _read_reports(study, reports)
    files = [job.folder / DATA for job in all_jobs(study) if not job.problem]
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

    known = {operator.id for operator in select(["classic", "quantum"])}
    found: dict[Path, tuple[Path, list[MutantRow]]] = {}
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


def has_results(study: Study) -> bool:
    return any(not job.problem for job in all_jobs(study))


def staleness(study: Study) -> list[str]:
    collected = (study.folder / DATA).stat().st_mtime
    is_stale = any(path.stat().st_mtime > collected for path in study.folder.glob(f"results/*/*/{DATA}"))
    return [f"Some results are newer than {DATA}. 'murunner study collect' takes them in."] * is_stale


def gaps(study: Study) -> list[str]:
    """What the collected data lacks, or mixes."""
    missing, versions, unjudged = defaultdict(list), set(), Counter[str]()
    for job in all_jobs(study) if (study.folder / "results").is_dir() else ():
        if problem := job.problem:
            missing[problem, job.subject.algorithm_name].append(job.operator)
        else:
            versions |= {job.project, measured_version(study, job.subject)} - {""}
            unjudged[job.subject.algorithm_name] += job.unjudged
    subjects = defaultdict(list)
    for (problem, subject), operators in missing.items():
        subjects[some_of(operators, 3), problem].append(subject)
    notes = [
        f"Left out of {some_of(names)}: {operators}, which {problem}"
        for (operators, problem), names in subjects.items()
    ]
    notes += [
        f"Left out of {name}: {count} mutant{'s' * (count != 1)} that could not be judged. "
        "'murunner study run' tries again."
        for name, count in unjudged.items()
        if count
    ]
    mixed = "The project changed between steps. 'murunner study all' brings everything up to date."
    return notes + [mixed] * (len(versions) > 1)
