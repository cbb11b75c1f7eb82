"""PIT's mutations.csv and mutations.xml, for `observer` and for whatever else reads PIT."""

import io
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cache

from lxml import etree

from murunner.model import Mutant, Results, Status, Verdict
from murunner.reports.text import printable, spreadsheet

# The other statuses are left out: PIT's readers would count them as detected.
STATUSES = {
    Status.KILLED: "KILLED",
    Status.TIMEOUT: "TIMED_OUT",
    Status.LIVE: "SURVIVED",
    Status.NO_COVERAGE: "NO_COVERAGE",
}


def as_csv(results: Results, mutator: Callable[[str], str]) -> bytes:
    return spreadsheet(
        (
            _file_name(mutant),
            mutant.place.class_name,
            mutator(mutant.operator),
            mutant.place.method,
            mutant.place.line,
            STATUSES[verdict.status],
            _tests(verdict.killers[:1]) or "none",
        )
        for mutant, verdict in _scored(results)
    )


def as_xml(results: Results, mutator: Callable[[str], str]) -> bytes:
    # One element at a time: a tree of them all takes several times the memory of the file.
    file = io.BytesIO()
    file.write(b"<?xml version='1.0' encoding='UTF-8'?>\n<mutations partial=\"true\">\n")
    seen: Counter[tuple[str, ...]] = Counter()
    for mutant, verdict in _scored(results):
        place = mutant.place
        covering = int.from_bytes(verdict.covering, "little").bit_count()
        stopped_early = verdict.status.detected and not results.run.matrix
        element = etree.Element(
            "mutation",
            detected=str(verdict.status.detected).lower(),
            status=STATUSES[verdict.status],
            numberOfTestsRun=str(max(len(verdict.killers), 1) if stopped_early else covering),
        )
        element.tail = "\n"
        _add(element, "sourceFile", _file_name(mutant))
        _add(element, "mutatedClass", place.class_name)
        _add(element, "mutatedMethod", place.method)
        _add(element, "methodDescription", place.descriptor)
        _add(element, "lineNumber", str(place.line))
        _add(element, "mutator", mutator(mutant.operator))
        # PIT's index counts bytecode instructions. Its readers need it only to tell a method's mutants apart.
        method = (place.class_name, place.method, place.descriptor)
        _add(etree.SubElement(element, "indexes"), "index", str(seen[method]))
        _add(etree.SubElement(element, "blocks"), "block", "0")
        seen[method] += 1
        if results.run.matrix:
            tests, killers = results.covering_tests(verdict), set(verdict.killers)
            _add(element, "killingTests", _tests(verdict.killers))
            _add(element, "succeedingTests", _tests(test for test in tests if test not in killers))
            _add(element, "coveringTests", _tests(tests))
        else:
            _add(element, "killingTest", _tests(verdict.killers[:1]))
        _add(element, "description", mutant.description)
        file.write(etree.tostring(element, encoding="UTF-8", xml_declaration=False))
    file.write(b"</mutations>\n")
    return file.getvalue()


def _add(parent: etree._Element, tag: str, text: str) -> None:
    etree.SubElement(parent, tag).text = printable(text)


def _scored(results: Results) -> Iterator[tuple[Mutant, Verdict]]:
    return (pair for pair in results.judged() if pair[1].status in STATUSES)


def _file_name(mutant: Mutant) -> str:
    return mutant.edits[0].path.rpartition("/")[2]


def _tests(names: Iterable[str]) -> str:
    return "|".join(map(_test, names))


@cache
def _test(name: str) -> str:
    """`p.FooTest#adds` as `p.FooTest.adds(p.FooTest)`."""
    class_, _, method = name.partition("#")
    return f"{class_}.{method}({class_})" if method else class_
