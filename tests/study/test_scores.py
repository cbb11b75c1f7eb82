import pytest

from murunner.model import Cause
from murunner.study.scores import Counts, frame, kendall, line_coverage, spearman, subject_scores
from murunner.study.tables import per_operator, per_subject, subjects_table
from murunner.study.tracebacks import is_assertion, traceback_cell
from tests.study.samples import ASSERTED, RAISED, job, lines

ROWS = [
    *job("a", "AOR", "k1 k1 e2 s2 s9 s9 t3 i4 c4 c4", seconds=10),
    *job("a", "ROR", "k5", seconds=2),
    *job("a", "SIR", "", seconds=1),
    *job("a", "QGD", "k6 s6", seconds=4),
    *job("b", "AOR", "k1 s1 s1 s1", seconds=3),
    *job("b", "QGD", "", seconds=5),
]
LINES = lines("a", range(1, 7), missed=[8, 9]) + lines("b", [1], missed=[2])
DATA = frame(ROWS, line_coverage(LINES), {"QGD"})
NAMES = {"a": "a", "b": "b"}


def test_the_three_scores_of_one_operator():
    counts = Counts.of(DATA[(DATA.target == "a") & (DATA.operator == "AOR")])
    # N = 10, K = 3, I = 3, U = 2. One mutant times out, and one of the incompetent fails on import.
    assert counts == Counts(10, 5, 3, 3, 2, 3, 1, 1, 10.0)
    assert counts.scores.paper == pytest.approx(100 * 3 / (10 - 3))
    assert counts.scores.covered == pytest.approx(100 * 3 / (10 - 3 - 2))
    assert counts.scores.ours == pytest.approx(100 * (3 + 1 + 1) / (10 - 2))


def test_a_subject_has_the_plain_mean_over_its_operators_that_have_mutants():
    classic, quantum = per_subject(DATA, NAMES).sections
    a, b = (100 * (3 / 7 + 1) / 2, 100 * (3 / 5 + 1) / 2, 100 * 6 / 9), (25, 25, 25)
    assert classic.rows[0] == pytest.approx(["a", 11, 6, 4, 3, 1, 2, 3, 1, *a, 10 + 2 + 1])
    assert classic.rows[1] == pytest.approx(["b", 4, 1, 1, 3, 3, 0, 0, 0, *b, 3])
    means = [(first + second) / 2 for first, second in zip(a, b, strict=True)]
    assert classic.summary == pytest.approx(["Average", 7.5, 3.5, 2.5, 3, 2, 1, 1.5, 0.5, *means, 8])
    assert quantum.rows == [["a", 2, 1, 1, 1, 1, 0, 0, 0, 50, 50, 50, 4]]


def test_an_operator_is_counted_over_all_subjects():
    rows = {row[0]: row[1:] for row in per_operator(DATA).sections[0].rows}
    assert rows["AOR"] == pytest.approx(
        [14, 6, 4, 6, 4, 2, 3, 1, 100 * 4 / 11, 100 * 4 / 9, 100 * 6 / 12, 13]
    )
    assert rows["SIR"] == [0, 0, 0, 0, 0, 0, 0, 0, None, None, None, 1]


def test_the_subjects_table_has_lines_tests_time_and_coverage():
    (section,) = subjects_table(DATA, LINES, NAMES).sections
    assert section.rows == [["a", 8, 3, 0.5, 75], ["b", 2, 3, 0.5, 50]]
    assert section.summary == ["Average", 5, 3, 0.5, 62.5]


def test_without_coverage_the_score_that_needs_it_is_unknown():
    scores = subject_scores(frame(job("a", "AOR", "k1 s2") + job("a", "ROR", "k1"), {}, ()))
    assert (scores.paper, scores.covered) == (75, None)


def test_an_operator_with_only_incompetent_mutants_is_left_out_of_the_mean():
    assert subject_scores(frame(job("a", "AOR", "k1 s2") + job("a", "ROR", "c1"), {}, ())).paper == 50


def test_the_correlations_allow_for_ties():
    xs, ys = [1, 2, 2, 4], [10, 30, 20, 15]
    # Of the six pairs three agree, two disagree, and one is tied in x.
    assert kendall(xs, ys) == pytest.approx((3 - 2) / (5 * 6) ** 0.5)
    # The ranks less their mean are -1.5, 0, 0, 1.5 and -1.5, 1.5, 0.5, -0.5.
    assert spearman(xs, ys) == pytest.approx((2.25 - 0.75) / (4.5 * 5) ** 0.5)
    assert kendall([1, 1], [1, 2]) is spearman([1, 1], [1, 2]) is kendall([1], [1]) is None


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (ASSERTED, True),
        (RAISED, False),
        (f"{ASSERTED}\\nDuring handling of the above exception\\n{RAISED}", False),
        (f"{RAISED}\\nDuring handling of the above exception\\n{ASSERTED}\\nmore", True),
        ("def test():\\n>   assert f()\\nE   assert False", True),
        ("a.BTest#c\\norg.opentest4j.AssertionFailedError: expected\\n\tat a.B", True),
        ("a.BTest#c\\norg.junit.ComparisonFailure: expected\\n\tat a.B", True),
        ("a.BTest#c\\njava.lang.NullPointerException\\n\tat a.B\\njava.lang.AssertionError", False),
        (None, False),
    ],
)
def test_a_kill_is_by_the_exception_that_ended_the_test(cell, expected):
    assert is_assertion(cell) is expected


@pytest.mark.parametrize("text", [ASSERTED, RAISED, ""])
@pytest.mark.parametrize("cause", [Cause.ASSERTION, Cause.ERROR])
def test_what_the_engine_saw_counts_for_more_than_the_name_of_the_exception(text, cause):
    assert is_assertion(traceback_cell(text.replace("\\n", "\n"), cause)) is (cause is Cause.ASSERTION)
