"""`merge`: one store and one set of reports from those of shards."""

from murunner.cli import gate, places, terminal
from murunner.cli.arguments import MergeArguments
from murunner.cli.folders import OwnedFolder
from murunner.cli.stored import write_reports
from murunner.engine.shards import merged
from murunner.engine.store import FILE_NAME, load_results, open_store
from murunner.errors import Exit, UsageError
from murunner.reports import table
from murunner.reports.formats import FILE_NAMES, TOP_LEVEL_NAMES, Format


def merge(arguments: MergeArguments) -> Exit:
    out = OwnedFolder(places.out_folder(arguments), "--out", places.project_folder(arguments.maven_project))
    folders = {places.shown(path): path for path in map(places.absolute, arguments.folders)}
    for name, folder in folders.items():
        if not (folder / FILE_NAME).is_file():
            raise UsageError(f"There is no {FILE_NAME} in {name}. Name the --out folder of each shard.")
        if folder == out.path:
            raise UsageError(f"{name} is a shard, which merging would replace. Give --out another folder.")
    results = merged({name: load_results(folder) for name, folder in folders.items()})

    out.check(TOP_LEVEL_NAMES)
    with out.locked(terminal.remark, ignore_in_git=True):
        with open_store(out.path) as store:
            store.adopt(results, folders.values())
        write_reports(results, out)
    for note in results.run.notes:
        terminal.remark(f"Note: {note}")
    terminal.remark(f"Report: {places.shown(out.path / FILE_NAMES[Format.HTML])}")
    terminal.say(table.closing_line(results.score) if results.mutants else "There are no mutants to judge.")
    return gate.exit_code(results, arguments.fail_under)
