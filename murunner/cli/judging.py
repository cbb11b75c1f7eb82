"""`run` and `mutate`: hand the mutants to the engine, then report and decide the exit code."""

import os
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from murunner.cli import gate, places, terminal
from murunner.cli.arguments import Judging, shard_numbers
from murunner.cli.folders import OwnedFolder
from murunner.cli.stored import write_reports
from murunner.engine.options import Generated, RunOptions, Supplied
from murunner.errors import Exit, UsageError
from murunner.files import write_atomically
from murunner.model import Mutant, Shard
from murunner.reports import table
from murunner.reports.formats import FILE_NAMES, TOP_LEVEL_NAMES, Format
from murunner.request import Request

if TYPE_CHECKING:
    from murunner.engine.run import Opened

# Set in every process that a run starts, so in any build that could start murunner again.
NESTED = "MURUNNER_PROCESS"


def judge(arguments: Judging, mutants: Supplied | Generated, export: Path | None = None) -> Exit:
    if os.environ.get(NESTED):
        terminal.remark(
            f"Doing nothing: this is part of a build that murunner itself started ({NESTED} is set)."
        )
        return Exit.JUDGED
    if arguments.list_only or export:
        _list_or_export(arguments, mutants, export)
        return Exit.JUDGED

    out = OwnedFolder(places.out_folder(arguments), "--out", places.project_folder(arguments.maven_project))
    out.check(TOP_LEVEL_NAMES)

    request = _request(arguments, mutants, out.path)

    from murunner.engine.run import run

    with (
        terminal.progress_display(arguments.quiet, arguments.verbose) as progress,
        closing(request.open(progress)) as subject,
    ):
        # Bad input is refused here, before the folder is made.
        chosen, shard = _choose(subject, request, arguments)
        with out.locked(progress.note, ignore_in_git=True):
            results = run(subject, chosen, out.path, request.options, progress, shard)
            files = write_reports(results, out)
        for note in results.run.notes:
            progress.note(note)

    if isinstance(mutants, Supplied) and not shard and places.started_like_murunner(arguments):
        _leave_tables_here(files)
    if not results.mutants:
        terminal.say(_nothing_to_judge(arguments))
    elif arguments.quiet:
        terminal.say(table.closing_line(results.score))
    else:
        terminal.remark(f"Report: {places.shown(out.path / FILE_NAMES[Format.HTML])}\n")
        terminal.say_table(table.for_terminal(results))
    if shard and arguments.fail_under is not None:
        terminal.remark("A shard has only a part of the score: give --fail-under to 'murunner merge'.")
    return gate.exit_code(results, None if shard else arguments.fail_under)


def run_options(arguments: Judging, mutants: Supplied | Generated) -> RunOptions:
    if arguments.matrix and arguments.fail_fast:
        raise UsageError(
            "--matrix runs every covering test, so it cannot go with --fail-fast. Leave one out."
        )
    usual = isinstance(mutants, Generated) and not arguments.matrix
    return RunOptions(
        jobs=arguments.jobs,
        engine=arguments.engine,
        timeout=arguments.timeout,
        fail_fast=usual if arguments.fail_fast is None else arguments.fail_fast,
        matrix=arguments.matrix,
        skip_failing=arguments.skip_failing,
        use_cache=arguments.cache,
        since=arguments.since,
        sample=arguments.sample,
        seed=arguments.seed,
        shuffle=arguments.shuffle,
        verify=arguments.verify,
        scheduler=arguments.scheduler,
        send=tuple(map(places.absolute, arguments.send or ())),
        worker_wait=arguments.worker_wait,
    )


def _leave_tables_here(files: dict[str, bytes]) -> None:
    """MuRunner's users have scripts that read them from the current folder."""
    for name in (FILE_NAMES[Format.CSV], FILE_NAMES[Format.TXT]):
        write_atomically(Path(name), files[name])


def _request(arguments: Judging, mutants: Supplied | Generated, *ours: Path) -> Request:
    options = run_options(arguments, mutants)  # Their faults come first, whatever the folder holds.
    return Request(places.language_options(arguments), mutants, options, ours)


def _choose(subject: "Opened", request: Request, arguments: Judging) -> tuple[list[Mutant], Shard | None]:
    from murunner.engine.run import choose

    chosen = choose(subject, request.options)
    return request.shard(chosen, *shard_numbers(arguments.shard)) if arguments.shard else (chosen, None)


def _list_or_export(arguments: Judging, mutants: Supplied | Generated, export: Path | None) -> None:
    project = places.project_folder(arguments.maven_project)
    folder = OwnedFolder(places.absolute(export), "--export", project, keep_edits=True) if export else None
    ours = [places.out_folder(arguments), *([folder.path] if folder else [])]
    request = _request(arguments, mutants, *ours)
    with (
        terminal.progress_display(arguments.quiet, arguments.verbose) as progress,
        closing(request.open(progress)) as subject,
    ):
        chosen, _ = _choose(subject, request, arguments)
        if folder:
            with folder.locked(progress.note):
                folder.replace_all(request.files_of(chosen, subject.sources))

    if not chosen:
        terminal.remark(_nothing_to_judge(arguments))
    elif arguments.list_only:
        terminal.say(table.listing(chosen))
    if folder:
        terminal.remark(
            f"Wrote {len(chosen)} mutant{'s' * (len(chosen) != 1)} to {places.shown(folder.path)}"
        )


def _nothing_to_judge(arguments: Judging) -> str:
    where = f" on the lines changed since {arguments.since}" if arguments.since else ""
    where += f" in shard {arguments.shard}" if arguments.shard else ""
    return f"There are no mutants to judge{where}."
