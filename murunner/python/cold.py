"""The cold engine, which is the reference: a fresh copy and a new interpreter for each run of the tests."""

from collections.abc import Collection, Mapping

from murunner.engine.confinement import Confinement
from murunner.engine.limits import Limit
from murunner.engine.scratch import place
from murunner.python.grounds import Grounds
from murunner.python.worker import Outcome


def clean_run(
    grounds: Grounds,
    confinement: Confinement,
    limits: tuple[Limit, Limit],
    files: Mapping[str, bytes],
    stop: bool = False,
    ignored: Collection[str] = (),
) -> Outcome:
    """The limits are for importing the tests and for running them."""
    workspace = grounds.empty_workspace()
    try:
        grounds.project.snapshot.copy_to(workspace.root)
        place(workspace.root, files)
        worker = grounds.start(
            workspace, confinement, "clean", targets=[*files], stop=stop, ignored=[*ignored]
        )
        try:
            outcome = began = worker.listen(worker.lines[0], "collected", limits[0])
            if "collected" in began.said:
                outcome = worker.listen(worker.lines[0], "finished", limits[1])
                outcome.failures[:0] = began.failures
                outcome.said |= began.said
        finally:
            worker.discard()
    finally:
        workspace.discard()
    outcome.loading, outcome.output = began.wall, worker.output
    return outcome
