"""A build made from an earlier one by the warm javac, after edits that stay within method bodies."""

from contextlib import suppress
from pathlib import PurePosixPath

from murunner.engine.scratch import Scratch
from murunner.engine.worker import WorkerDied, WorkerFailed
from murunner.java.build import Build
from murunner.java.builder import Built
from murunner.java.project import Project
from murunner.java.warm.compiler import Compilers
from murunner.java.warm.recompile import Change


def derive_build(built: Built, project: Project, scratch: Scratch, compilers: Compilers) -> Build | None:
    """None where only Maven can tell. The edits are compiled just as a mutant of that build would be."""
    if not (earlier := built.earlier()):
        return None
    tree, build = earlier[0].with_name("tree"), earlier[1]
    snapshot = project.snapshot
    edited = {path: snapshot.read(path) for path in build.edited(snapshot.files)}
    made = (path for path in tree.rglob("*.java") if path.relative_to(tree).as_posix() not in snapshot.files)
    if {path.name for path in made} & {PurePosixPath(path).name for path in edited}:
        return None  # The build copies it, as a resource.
    compilers.open(build, tree)
    compilers.start_one()
    workspace = scratch.workspace(project.root.name)
    try:
        workspace.fill(tree, build.root)
        workspace.hold(edited)
        with suppress(WorkerDied, WorkerFailed), compilers.borrow() as compiler:
            compiler.call("read_image")
            change: Change = compiler.call("compile", workspace.root, list(edited))
            if not (change.error or change.doubt or change.reshapes):
                workspace.adopt(change.files, thoroughly=change.ran_processors)
                return built.derive(tree, build, workspace.held)
        return None
    finally:
        workspace.discard()
