"""The step `run`: judging each subject's mutants after one baseline, and writing a file for each job."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from murunner.engine.locking import locked
from murunner.engine.options import Generated, RunOptions
from murunner.engine.pool import default_jobs
from murunner.engine.protocol import Progress
from murunner.engine.run import choose, run
from murunner.errors import MurunnerError
from murunner.model import Cause, Mutant, Results, Status, Verdict
from murunner.reports.table import closing_line
from murunner.request import Request
from murunner.study.ahead import Ahead
from murunner.study.folder import Study
from murunner.study.languages import language_of, project_digest
from murunner.study.records import Fate, MutantRow, SubjectRow
from murunner.study.results import Job
from murunner.study.stepping import Failures, Watch, for_each
from murunner.study.tracebacks import traceback_cell

FATES = {
    Status.KILLED: Fate.KILLED,
    Status.TIMEOUT: Fate.TIMEOUT,
    Status.LIVE: Fate.SURVIVED,
    Status.NO_COVERAGE: Fate.SURVIVED,
    Status.COMPILE_ERROR: Fate.INCOMPETENT,
}


def run_jobs(
    study: Study, subjects: Sequence[SubjectRow], operators: Sequence[str], work: RunOptions, watch: Watch
) -> Failures:
    """Of `work`, only where and how many at once counts. A step that is repeated reuses what still holds."""
    study.save()
    requests = {subject.algorithm_name: partial(_request, study, subject, work) for subject in subjects}
    ahead = Ahead(requests, 1 if work.scheduler else work.jobs or default_jobs(tests_wait=True))

    def run_subject(subject: SubjectRow, progress: Progress) -> None:
        jobs = [Job(study, subject, operator) for operator in operators]
        out = store_folder(study, subject, operators)
        with locked(out, progress.note):
            try:
                options = _options(study, work)
                with closing(ahead.open(subject.algorithm_name, progress)) as opened:
                    mutants = [mutant for mutant in choose(opened, options) if mutant.operator in operators]
                    results = run(opened, mutants, out, options, progress)
            except Exception as error:
                for job in jobs:
                    job.fail(str(error))
                raise
            project = project_digest(study)
            unjudged = [(m, v) for m, v in results.judged() if v.status is Status.ERROR]
            for job in jobs:
                lacking = sum(mutant.operator == job.operator for mutant, _ in unjudged)
                job.finish(job_rows(subject, results, job.operator), project, lacking)
            if unjudged:
                raise MurunnerError(
                    f"{len(unjudged)} of its mutants could not be judged and are left out, such as "
                    f"{unjudged[0][0].id}: {unjudged[0][1].reason}. The same command tries them again."
                )
        for note in results.run.notes:
            progress.note(note)
        progress.stage(closing_line(results.score) if results.mutants else "There are no mutants.")

    with closing(ahead):
        return for_each(subjects, "Running", watch, run_subject)


def store_folder(study: Study, subject: SubjectRow, operators: Sequence[str]) -> Path:
    """A single job has a store of its own, so that the jobs of one subject can run side by side."""
    return study.results(subject.algorithm_name, operators[0] if len(operators) == 1 else "")


def _options(study: Study, work: RunOptions) -> RunOptions:
    settings = study.settings
    return replace(
        work,
        engine=settings.engine,
        timeout=settings.timeout or None,
        fail_fast=True,
        skip_failing=settings.skip_failing,
        sample=settings.sample or None,
        seed=settings.seed,
    )


def _request(study: Study, subject: SubjectRow, work: RunOptions) -> Request:
    language = language_of(study)
    # All of the study's operators generate, so that a single job gets the mutants that it has in a whole run.
    wanted = Generated(language.operator_names, (language.target(subject),))
    return Request(language.options(subject), wanted, _options(study, work), study.left_out)


def fate_of(verdict: Verdict) -> Fate | None:
    return Fate.INCOMPETENT if verdict.cause is Cause.IMPORT else FATES.get(verdict.status)


def job_rows(subject: SubjectRow, results: Results, operator: str) -> Iterator[MutantRow]:
    """What the operators share, the baseline and parsing, counts towards each by its number of mutants."""
    judged = [(m, v) for m, v in results.judged() if m.operator == operator and v.status in FATES]
    run, share = results.run, len(judged) / max(1, len(results.mutants))
    parsing, generating = (run.generation_seconds.get(key) for key in ("", operator))
    parsing = parsing and parsing * share
    loading = sum(verdict.load_seconds for _, verdict in judged)
    judging = sum(verdict.seconds for _, verdict in judged)
    mutating = (parsing or 0.0) + (generating or 0.0) + judging
    job = MutantRow(
        subject.algorithm_full_name,
        subject.test_suite_full_name,
        run.baseline_tests or max((each.tests for each in results.verdicts.values()), default=0) or None,
        run.baseline_seconds or None,
        parsing,
        loading or None,
        max(0.0, judging - loading) if judged else None,
        generating,
        mutating,
        mutating + run.baseline_seconds * share,
        operator=operator,
    )
    yield from [_row(job, mutant, verdict) for mutant, verdict in judged] or [job]


def _row(job: MutantRow, mutant: Mutant, verdict: Verdict) -> MutantRow:
    killed = verdict.status is Status.KILLED
    failure = verdict.log or verdict.reason if killed or verdict.status is Status.COMPILE_ERROR else None
    return replace(
        job,
        mutation_id=mutant.id,
        line_number=mutant.place.line,
        status=fate_of(verdict),
        # By its killer, a mutant that does not import is told from one that does not compile.
        killer=next(iter(verdict.killers), verdict.reason) if killed else None,
        exception_traceback=traceback_cell(failure, verdict.cause),
        number_of_tests_executed=0 if verdict.status is Status.NO_COVERAGE else verdict.executed or None,
        time_to_run_tests_on_mutated_module=max(0.0, verdict.seconds - verdict.load_seconds),
    )
