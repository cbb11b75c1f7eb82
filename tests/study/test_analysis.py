import subprocess

import pytest

from murunner.cli.main import execute
from murunner.study.records import LineRow, MutantRow, as_csv
from murunner.study.typeset import Column, Section, Table, latex_document, table_files
from tests.browser import PHONE, chromium, opened, scrolls_sideways
from tests.study.samples import job, lines, table

pytestmark = pytest.mark.xdist_group("study-analysis")

HOSTILE = ["=1+1", r"[x]\input{a}$&%#_^~é日", "<img src=x onerror=alert(1)>", "*plain"]
FIGURES = ["1-gates", "2-times", "3-tests-until-kill", "4-kinds-of-kill", "5-coverage-and-score"]


@pytest.fixture(scope="module")
def analysed(tmp_path_factory):
    here = tmp_path_factory.mktemp("analysis")
    rows, covered = [], []
    for number, name in enumerate(HOSTILE):
        rows += job(name, "AOR", "k1 e1 t2" + " s3" * number) + job(name, "QGD", "k1 k1 s1")
        covered += lines(name, [1, 2], missed=range(3, 3 + number))
    (here / "data.csv").write_bytes(as_csv(MutantRow, rows))
    (here / "lines.csv").write_bytes(as_csv(LineRow, covered))
    words = [
        f"--data={here}/data.csv",
        f"--coverage={here}/lines.csv",
        f"--out={here}/out",
        f"-project={here}",
    ]
    assert execute(["study", "analyse", *words]) == 0
    return here / "out"


def compile_latex(folder):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "study.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def test_each_table_and_figure_comes_in_each_format(analysed):
    tables = {
        f"{name}.{kind}"
        for name in ("subjects", "table2-subjects", "table3-operators")
        for kind in ("csv", "tex", "html")
    }
    assert {path.name for path in (analysed / "tables").iterdir()} == tables
    for name in FIGURES:
        assert (analysed / f"figures/figure{name}.png").read_bytes().startswith(b"\x89PNG")
        pdf = (analysed / f"figures/figure{name}.pdf").read_bytes()
        assert pdf.startswith(b"%PDF")
        assert b"/Type3" not in pdf


def test_the_latex_compiles_and_fits_the_page_whatever_the_subjects_are_called(analysed):
    assert "Overfull" not in compile_latex(analysed)
    assert r"{[}x]\textbackslash{}input\{a\}\$\&\%\#\_" in (analysed / "tables/subjects.tex").read_text()


def test_a_table_longer_than_a_page_breaks(tmp_path):
    long = Table("long", "Long", "", [Column("a", "A", is_text=True)], [Section("", [["[x"]] * 400)])
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/long.tex").write_bytes(table_files(long)["long.tex"])
    (tmp_path / "study.tex").write_bytes(latex_document([long], []))
    output = compile_latex(tmp_path)
    assert "[2]" in output
    assert "Overfull" not in output


def test_a_name_is_no_formula_in_a_spreadsheet(analysed):
    assert "'=1+1" in [row["subject"] for row in table(analysed / "tables/table2-subjects.csv")]


def test_the_page_holds_everything_and_shows_names_as_text(analysed):
    with chromium() as browser, opened(browser, analysed / "index.html", **PHONE) as page:
        assert page.locator("table").count() == 3
        assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [1400] * 5
        assert set(HOSTILE) <= set(page.locator("td.text").all_inner_texts())
        assert not scrolls_sideways(page)


def test_data_with_no_kill_no_time_and_no_coverage_is_analysed_too(study, folder, tmp_path):
    row = MutantRow("a", "t", mutation_id="1", operator="AOR", status="survived")
    (tmp_path / "old.csv").write_bytes(as_csv(MutantRow, [row]))
    assert "Coverage is unknown for a" in study("analyse", "--data", "old.csv").succeeded().err
    scores = table(folder / "tables/table2-subjects.csv")[0]
    assert (scores["paper_score"], scores["paper_score_on_covered_lines"]) == ("0.0", "NA")


def test_with_nothing_to_analyse_the_remedy_is_named(study, tmp_path):
    study("analyse").assert_refused("murunner study collect")
    (tmp_path / "empty.csv").write_bytes(as_csv(MutantRow, job("a", "AOR", "")))
    study("analyse", "--data", "empty.csv").assert_refused("holds no mutant")
