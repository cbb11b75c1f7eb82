import subprocess
import threading

import pytest

from murunner.cli.folders import OwnedFolder
from murunner.engine.snapshot import OUR_MARK
from murunner.errors import UsageError


def write(path, contents, option="--out"):
    folder = OwnedFolder(path, option, path.parent, keep_edits=option == "--export")
    with folder.locked(pytest.fail, ignore_in_git=option == "--out"):
        folder.replace_all(contents)
    return folder


def visible(path):
    files = (file for file in path.rglob("*") if file.is_file() and not file.name.startswith("."))
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}


def test_our_stale_files_go_and_the_users_stay(here):
    out = here / "out"
    write(out, {"logs/a.log": b"a", "logs/b.log": b"b", "diffs/a.diff": b"a"})
    (out / "logs/notes.txt").write_bytes(b"mine")
    write(out, {"logs/b.log": b"new"})
    assert visible(out) == {"logs/b.log": b"new", "logs/notes.txt": b"mine"}
    assert not (out / "diffs").exists()


@pytest.mark.parametrize("theirs", ["index.html", "logs/server.log"])
def test_a_run_is_refused_before_it_starts_if_a_report_would_replace_a_file(murunner, make, here, theirs):
    make(f"site/{theirs}")
    outcome = murunner("--out", "site")
    assert outcome.code == 2
    assert f"site already holds {theirs.partition('/')[0]}, which murunner did not write" in outcome.err
    assert [file.name for file in (here / "site").iterdir()] == [theirs.partition("/")[0]]


def test_nothing_is_written_if_one_file_is_in_the_way(here, make):
    make("out/b")
    with pytest.raises(UsageError, match="already holds b"):
        write(here / "out", {"a": b"a", "b": b"b"})
    assert visible(here / "out") == {"b": b""}


def test_an_exported_mutant_that_was_edited_is_neither_replaced_nor_removed(here):
    export = here / "export"
    write(export, {"A.java": b"1", "B.java": b"1"}, "--export")
    (export / "A.java").write_bytes(b"edited")
    with pytest.raises(UsageError, match="edited since"):
        write(export, {"A.java": b"2"}, "--export")
    write(export, {"C.java": b"2"}, "--export")
    assert visible(export) == {"A.java": b"edited", "C.java": b"2"}


def test_one_folder_cannot_serve_both_out_and_export(here):
    write(here / "both", {"A.java": b"1"}, "--export")
    with pytest.raises(UsageError, match="is used for --export"):
        write(here / "both", {})


@pytest.mark.parametrize("out", [".", "src/main/java", "core", "pom.xml"])
def test_a_part_of_the_project_cannot_be_the_out_folder(murunner, make, out):
    make("pom.xml", "core/pom.xml", "src/main/java/")
    outcome = murunner("--out", out)
    assert outcome.code == 2
    assert "Give --out a folder" in outcome.err


def test_git_ignores_our_folder_but_not_the_users_files_in_a_shared_one(here, make):
    subprocess.run(["git", "init", "-q"], check=True)
    make("shared/notes.txt")
    write(here / "out", {"index.html": b"x"})
    write(here / "shared", {"index.html": b"x"})
    untracked = subprocess.check_output(
        ["git", "ls-files", "--others", "--exclude-standard"], text=True
    ).split()
    assert "shared/notes.txt" in untracked
    assert not any(name.startswith("out/") for name in untracked)


def test_a_marker_cannot_point_at_files_outside_its_folder(here, make):
    make("precious", "out/")
    (here / "out" / OUR_MARK).write_text(
        f'{{"option": "--out", "files": {{"../precious": [], "{here}/precious": []}}}}'
    )
    write(here / "out", {"a": b"a"})
    assert (here / "precious").exists()


def test_a_second_run_waits_for_the_first_and_says_so(here):
    events, waiting = [], threading.Event()

    def second():
        with OwnedFolder(here / "out", "--out", here).locked(
            lambda note: (events.append(note), waiting.set())
        ):
            events.append("second")

    thread = threading.Thread(target=second)
    with OwnedFolder(here / "out", "--out", here).locked(pytest.fail):
        thread.start()
        assert waiting.wait(30)
        events.append("first")
    thread.join()
    assert events == ["Another run is using out. Waiting for it to end.", "first", "second"]
