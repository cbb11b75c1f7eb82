import subprocess

import pytest

from murunner.engine.since import changed_only
from murunner.errors import UsageError
from murunner.model import Edit, Mutant, Place, Source

LINES = [f"int line{number} = {number};\n" for number in range(1, 21)]
NAME = "src/Größe [1].java"


def git(folder, *words):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def commit(folder):
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "A change")


def change(file, *numbers):
    lines = file.read_bytes().splitlines(keepends=True)
    for number in numbers:
        lines[number - 1] = lines[number - 1].replace(b";", b" + 1;")
    file.write_bytes(b"".join(lines))


def kept(root, ref="main"):
    """Of one mutant for each whole line, the lines that stay."""
    sources, mutants = {}, []
    for file in sorted(root.rglob("*.java")):
        path, start = file.relative_to(root).as_posix(), 0
        sources[path] = Source(file.read_bytes(), "utf-8")
        for number, line in enumerate(file.read_bytes().splitlines(keepends=True), 1):
            mutants.append(
                Mutant(
                    f"{path}:{number}", "X", (Edit(path, start, start + len(line), b""),), Place("A", number)
                )
            )
            start += len(line)
    return [mutant.place.line for mutant in changed_only(mutants, sources, root, ref)]


@pytest.fixture
def project(tmp_path):
    """A subfolder of a repository, on a branch."""
    root = tmp_path / "repository" / "app"
    (root / "src").mkdir(parents=True)
    (root / NAME).write_text("".join(LINES))
    git(root.parent, "init", "-b", "main")
    commit(root)
    git(root, "switch", "-c", "feature")
    return root


def test_committed_staged_and_unstaged_lines_count(project):
    change(project / NAME, 1)
    commit(project)
    change(project / NAME, 5, 6)
    git(project, "add", "-A")
    change(project / NAME, 20)
    assert kept(project) == [1, 5, 6, 20]


def test_what_the_other_branch_did_since_does_not_count(project):
    git(project, "switch", "main")
    change(project / NAME, 3)
    commit(project)
    git(project, "switch", "feature")
    assert kept(project) == []


def test_an_untracked_file_counts_whole(project):
    (project / "src/New.java").write_text("one\ntwo")
    assert kept(project) == [1, 2]


def test_a_moved_file_counts_only_where_it_changed(project):
    git(project, "mv", NAME, "src/Moved.java")
    change(project / "src/Moved.java", 7)
    assert kept(project) == [7]


def test_deleted_lines_and_other_line_ends_change_no_line(project):
    (project / NAME).write_text("".join(LINES[:4] + LINES[6:]), newline="\r\n")
    assert kept(project) == []


def test_the_users_git_settings_change_nothing(project):
    settings = {
        "color.ui": "always",
        "diff.interHunkContext": "9",
        "diff.context": "9",
        "diff.external": "false",
    }
    for key, value in settings.items():
        git(project, "config", key, value)
    change(project / NAME, 2, 5)
    assert kept(project) == [2, 5]


def test_an_insertion_stays_only_on_a_changed_line(project):
    change(project / NAME, 2)
    sources = {NAME: Source((project / NAME).read_bytes(), "utf-8")}
    offsets = (len(LINES[0]) - 1, len(LINES[0]))
    mutants = [Mutant(str(at), "X", (Edit(NAME, at, at, b"x"),), Place("A", 1)) for at in offsets]
    assert changed_only(mutants, sources, project, "main") == mutants[1:]


@pytest.mark.parametrize("ref", ["mian", "--output=stray"])
def test_an_unknown_ref_is_named(project, ref):
    with pytest.raises(UsageError, match=f"no branch, tag or commit {ref}"):
        kept(project, ref)


def test_a_shallow_clone_is_told_to_fetch_more(project, tmp_path):
    change(project / NAME, 1)
    commit(project)
    git(tmp_path, "clone", "--depth=1", "--no-single-branch", project.parent.as_uri(), "shallow")
    with pytest.raises(UsageError, match="git fetch --unshallow"):
        kept(tmp_path / "shallow" / "app", "origin/main")


def test_a_folder_outside_git_is_refused(tmp_path):
    with pytest.raises(UsageError, match="needs a git repository"):
        kept(tmp_path)


@pytest.mark.parametrize("is_submodule", [True, False])
def test_a_changed_repository_within_counts_whole(project, is_submodule):
    (project / "lib").mkdir()
    (project / "lib/B.java").write_text("".join(LINES[:2]))
    git(project / "lib", "init")
    commit(project / "lib")
    if is_submodule:
        commit(project)
        assert kept(project, "HEAD") == []
    change(project / "lib/B.java", 2)
    assert kept(project, "HEAD") == [1, 2]
