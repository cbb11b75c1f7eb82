import csv
import io
from dataclasses import astuple, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.errors import UsageError
from murunner.saved import read_rows
from murunner.study.records import MutantRow, SubjectRow, as_csv
from tests.study.samples import job

ROWS = job("a", "AOR", "k1 s1200", seconds=1234.5) + job("a", "SIR", "")
CLEAN = as_csv(MutantRow, ROWS).decode()


def saved(change=lambda row: row, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(map(change, csv.reader(io.StringIO(CLEAN))))
    return text.getvalue()


def in_german(row):
    return [cell.replace(".", ",") if cell[0].isdigit() else cell for cell in row]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "Results of March\n,,\n\n" + CLEAN + ",,,\n\n",
        saved(in_german, delimiter=";").replace(";1200;", ";1.200;"),
        saved(delimiter="\t", quoting=csv.QUOTE_ALL),
        saved(lambda row: ["7", *reversed(row), ""]),
        CLEAN.replace("time_to_mutate_module", "Time To Mutate Module").replace("killed", "KILLED"),
        CLEAN.replace(",NA", ",").replace(",1200,", ",1.2e+03,"),
        CLEAN.replace("1234.5", '"1,234.5"'),
        "\n".join(CLEAN.splitlines()[index] for index in (0, 1, 0, 2, 3)),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    (path := tmp_path / "data.csv").write_bytes(text.encode())
    assert read_rows(path, MutantRow) == ROWS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace("killed", "dead"), "line 2: status is 'dead', not one of killed, survived"),
        (CLEAN.replace("survived", ""), "line 3: mutant 2 has no status"),
        (CLEAN.replace("1234.5", '"1,234"'), "thousands or decimals"),
        (CLEAN.replace(",1200,", ",many,"), "line_number is 'many'"),
        (CLEAN.replace("killer,", ""), "has no column killer"),
        (CLEAN.replace("killer,", "killer,Killer,"), "two columns killer"),
        (CLEAN[:-20], "line 4: the header has 18 cells"),
        (CLEAN.replace("test_it", '"test_it'), "unexpected end of data"),
        (CLEAN.replace("test_it", "test,it"), "this row has 19"),
        (CLEAN.encode("utf-16"), "UTF-16"),
        ("", "has no column target"),
    ],
)
def test_a_malformed_file_gets_a_message_with_the_cause(tmp_path, content, cause):
    (path := tmp_path / "data.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
    with pytest.raises(UsageError, match=cause):
        read_rows(path, MutantRow)


def test_a_formula_is_written_as_text_and_read_back_as_it_was(tmp_path):
    row = replace(ROWS[0], killer="=HYPERLINK(1)", target="#hash")
    (path := tmp_path / "data.csv").write_bytes(as_csv(MutantRow, [row]))
    assert "'=HYPERLINK(1)" in path.read_text()
    assert read_rows(path, MutantRow) == [row]


@settings(derandomize=True, max_examples=100, deadline=None, database=None)
@given(st.lists(st.tuples(*[st.text('ab,;|"=-#é ', min_size=1).map(str.strip).filter(bool)] * 3), max_size=4))
def test_any_row_that_we_write_reads_back(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(as_csv(SubjectRow, [SubjectRow(*row) for row in cells]))
    assert [astuple(row) for row in read_rows(path, SubjectRow)] == cells
