"""Line coverage of a Python module, from Coverage.py, which the project's environment need not have."""

import shutil
import tempfile
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

import msgspec

from murunner.engine.processes import run_to_end
from murunner.engine.protocol import Progress
from murunner.engine.secrets import redactor
from murunner.errors import MurunnerError, UsageError
from murunner.files import cache_folder, digest
from murunner.python.baseline import UNLIMITED, Baseline
from murunner.python.grounds import Grounds
from murunner.python.project import Project
from murunner.study.language import Measured

SCRIPT = Path(__file__).parent / "helper" / "measure.py"
PROBE = "import sys; sys.path[:1] = sys.argv[1:]; import coverage; coverage.Coverage.json_report"


def measure(grounds: Grounds, baseline: Baseline, progress: Progress) -> Measured:
    """Runs the tests as the cold engine does, but starts Coverage.py first."""
    project, (path,) = grounds.project, grounds.targets
    workspace = grounds.empty_workspace()
    project.snapshot.copy_to(workspace.root)
    out = workspace.folder
    launcher = [str(SCRIPT), _library(project, out / "lent", progress), path, str(out)]
    progress.stage("Running the tests under Coverage.py")
    with closing(Grounds(project, grounds.tests, grounds.targets, launcher)) as own:
        worker = own.start(workspace, baseline.confinement, "clean")
        try:
            outcome = worker.listen(worker.lines[0], "ended", UNLIMITED)
        finally:
            worker.discard()
    if "finished" not in outcome.said or not (out / "statements.json").exists():
        said = redactor()(outcome.crash or worker.output.strip()[-1000:])
        raise MurunnerError(f"The tests pass alone, but Coverage.py could not measure them: {said}")
    if odd := {failure.test for failure in outcome.failures} - {*baseline.failing, *baseline.flaky}:
        progress.note(f"{min(odd)} fails only under Coverage.py, so the coverage may be too low.")
    return Measured(
        (out / "coverage.json").read_bytes(),
        len(outcome.started),
        sum(report["skipped"] for report in outcome.reports.values()),
        msgspec.json.decode((out / "statements.json").read_bytes(), type=dict[int, int]),
    )


def _library(project: Project, lent: Path, progress: Progress) -> str:
    """The folder from which the interpreter can import it: none, that of our own, or one that we fetch."""
    ours = find_spec("coverage")
    assert ours and ours.origin
    lent.mkdir()
    (lent / "coverage").symlink_to(Path(ours.origin).parent)
    fetched = cache_folder("coverage") / digest(project.python.version)
    for folder in ("", str(lent), str(fetched)):
        if not run_to_end(
            [str(project.interpreter), "-B", "-c", PROBE, *filter(None, [folder])], lent.parent
        )[0]:
            return folder
    progress.stage("Fetching a Coverage.py for this older Python into our cache")
    _fetch(project.interpreter, fetched)
    return str(fetched)


def _fetch(python: Path, folder: Path) -> None:
    installers = [[str(python), "-m", "pip", "install", "--disable-pip-version-check"]]
    installers += [["uv", "pip", "install", "--python", str(python)]] * bool(shutil.which("uv"))
    with tempfile.TemporaryDirectory(dir=folder.parent) as temporary:
        for installer in installers:
            code, output = run_to_end(
                [*installer, "-q", "--target", f"{temporary}/new", "coverage>=5"], Path(temporary)
            )
            if not code:
                if not folder.exists():  # Another run may have been quicker.
                    Path(temporary, "new").rename(folder)
                return
    cause = redactor()(output.strip().rpartition("\n")[2])
    raise UsageError(
        f"Our Coverage.py is too new for {python}, and an older one could not be fetched: {cause}\n"
        "Run this once with a package index in reach, or install coverage in that environment."
    )
