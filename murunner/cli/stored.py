"""`show` and `report`: what the store knows of the latest run."""

import sys

from murunner.cli import gate, places, terminal
from murunner.cli.arguments import ReportArguments, ShowArguments
from murunner.cli.folders import OwnedFolder
from murunner.engine.store import load_results
from murunner.errors import Exit, UsageError
from murunner.model import Results
from murunner.phrases import did_you_mean
from murunner.reports import details, formats, table
from murunner.reports.changes import Changes

TESTS_SHOWN = 20


def show(arguments: ShowArguments) -> None:
    results = load_results(places.out_folder(arguments), lambda ids: _matching(ids, arguments.id))
    mutant, *others = results.mutants
    if others:
        raise UsageError(
            f"{len(results.mutants)} mutants match {arguments.id}. Name one, such as:\n"
            + table.listing(results.mutants[:10])
        )
    terminal.say(details.heading(mutant) + "\n")
    terminal.say_diff("".join(change.readable_diff for change in Changes(results.sources).of(mutant)))
    if verdict := results.verdicts.get(mutant.id):
        most = None if arguments.all_tests else TESTS_SHOWN
        terminal.say("\n" + details.outcome(verdict, results.covering_tests(verdict), most))
    else:
        terminal.say("\nNot judged: the run was interrupted. The same command resumes it.")


def report(arguments: ReportArguments) -> Exit:
    path = places.out_folder(arguments)
    results = load_results(path)
    if arguments.format:
        if not results.complete:
            terminal.remark(table.incomplete(results))
        sys.stdout.buffer.write(
            formats.render(arguments.format, results, Changes(results.sources), _pit_mutator)
        )
        sys.stdout.buffer.flush()
    else:
        out = OwnedFolder(path, "--out", places.project_folder(arguments.maven_project))
        with out.locked(terminal.remark):
            results = load_results(path)  # A run that we had to wait for has replaced them.
            write_reports(results, out)
        terminal.remark(f"Wrote the reports to {places.shown(path)}")
        terminal.say(table.closing_line(results.score) if results.complete else table.incomplete(results))
    return Exit.JUDGED if arguments.threshold is None else gate.exit_code(results, arguments.threshold)


def write_reports(results: Results, out: OwnedFolder) -> dict[str, bytes]:
    files = formats.render_all(results, _pit_mutator)
    out.replace_all(files)
    return files


def _pit_mutator(operator: str) -> str:
    from murunner.java.operators import pit_mutator

    return pit_mutator(operator)


def _matching(ids: list[str], wanted: str) -> list[str]:
    found = [wanted] if wanted in ids else [id_ for id_ in ids if wanted.casefold() in id_.casefold()]
    if not found:
        hint = did_you_mean(wanted, ids)
        raise UsageError(
            f"The latest run has no mutant {wanted}.{hint or ' `murunner report --format csv` lists them.'}"
        )
    return found
