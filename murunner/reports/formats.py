"""The reports that there are, their file names, and which of them a run writes."""

from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING

from murunner.errors import UsageError
from murunner.model import Results

if TYPE_CHECKING:
    from murunner.reports.changes import Changes


class Format(StrEnum):
    CSV = "csv"
    TXT = "txt"
    HTML = "html"
    JSON = "json"
    JUNIT = "junit"
    MARKDOWN = "markdown"
    GITHUB = "github"
    PIT_CSV = "pit-csv"
    PIT_XML = "pit-xml"
    MATRIX = "matrix"
    TESTS = "tests"


# GitHub reads annotations from a step's output, so they have no file.
FILE_NAMES = {
    Format.CSV: "mutants-result.csv",
    Format.TXT: "mutants-result.txt",
    Format.HTML: "index.html",
    Format.JSON: "mutation.json",
    Format.JUNIT: "junit.xml",
    Format.MARKDOWN: "summary.md",
    Format.PIT_CSV: "mutations.csv",
    Format.PIT_XML: "mutations.xml",
    Format.MATRIX: "kill-matrix.csv",
    Format.TESTS: "test-kills.csv",
}
TOP_LEVEL_NAMES = (*FILE_NAMES.values(), "logs", "diffs")


def render_all(results: Results, pit_mutator: Callable[[str], str]) -> dict[str, bytes]:
    """Every file that these results allow, by its name in the out folder."""
    from murunner.reports import details
    from murunner.reports.changes import Changes

    changes = Changes(results.sources)
    return details.files(results, changes) | {
        name: render(format_, results, changes, pit_mutator)
        for format_, name in FILE_NAMES.items()
        if not _lacking(format_, results)
    }


def render(format_: Format, results: Results, changes: "Changes", pit_mutator: Callable[[str], str]) -> bytes:
    from murunner.reports import github, html, junit, markdown, matrix, mutation_json, pit, table

    if lacking := _lacking(format_, results):
        raise UsageError(
            f"The {format_} report needs the results of {lacking}, and the latest run was not one."
        )
    renderers: dict[Format, Callable[[], bytes]] = {
        Format.CSV: lambda: table.as_csv(results),
        Format.TXT: lambda: f"{table.as_text(results)}\n".encode(),
        Format.HTML: lambda: html.render(results, changes),
        Format.JSON: lambda: mutation_json.render(results, changes),
        Format.JUNIT: lambda: junit.render(results, changes),
        Format.MARKDOWN: lambda: markdown.render(results, changes),
        Format.GITHUB: lambda: github.render(results, changes),
        Format.PIT_CSV: lambda: pit.as_csv(results, pit_mutator),
        Format.PIT_XML: lambda: pit.as_xml(results, pit_mutator),
        Format.MATRIX: lambda: matrix.pairs(results),
        Format.TESTS: lambda: matrix.by_test(results),
    }
    return renderers[format_]()


def _lacking(format_: Format, results: Results) -> str:
    if format_ in (Format.PIT_CSV, Format.PIT_XML):
        if results.run.language != "java":
            return "a run on a Java project"
        if results.run.command != "mutate":
            return "'murunner mutate'"
    if format_ in (Format.MATRIX, Format.TESTS) and not results.run.matrix:
        return "a run with --matrix"
    return ""
