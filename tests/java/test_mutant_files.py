import codecs
import os
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.engine import mutant_files
from murunner.engine.mutant_files import difference
from murunner.errors import UsageError
from murunner.java.mutant_files import export, read_mutants
from murunner.java.options import JavaOptions
from murunner.java.project import Scope, open_project
from murunner.model import Edit, Mutant, Place, Source
from tests.trees import write

MAIN = "src/main/java/"
CLASSES = ["org.example.Box", "org.other.Box", "org.my_pkg.My_Big_Box", "org.example.Größe", "Plain"]


def source(class_name, value=1):
    package, _, simple = class_name.rpartition(".")
    return f"{f'package {package};' * bool(package)}\nclass {simple} {{\n  int size = {value};\n}}\n".encode()


def path_of(class_name):
    return f"{MAIN}{class_name.replace('.', '/')}.java"


BOX, CHANGED = path_of("org.example.Box"), source("org.example.Box", 2)
SOURCES = {path_of(name): Source(source(name), "utf-8") for name in CLASSES}


@pytest.fixture
def read(tmp_path):
    def read(files, extra=None, **options):
        originals = {path: each.content for path, each in SOURCES.items()}
        root = write(tmp_path / "project", {"pom.xml": "<project/>", **originals, **(extra or {})})
        project = open_project(java := JavaOptions(root, **options), [])
        return read_mutants(write(tmp_path / "mutants", files), project, Scope(project, java))[0]

    return read


@pytest.mark.parametrize(
    ("name", "shown", "class_name"),
    [
        ("org.example.Box_ROR_1.java", "Box.java-ROR-1", "org.example.Box"),
        ("org.example.Box_PNC_1 (copy).java", "Box.java-PNC-1 (copy)", "org.example.Box"),
        ("org.example.Box_PNC_1 - Kopie (2).java", "Box.java-PNC-1 - Kopie (2)", "org.example.Box"),
        ("org.example.Box_IOI_1..java", "Box.java-IOI-1.", "org.example.Box"),
        ("org.example.Box_OFF-BY-ONE_a.JAVA", "Box.java-OFF-BY-ONE-a", "org.example.Box"),
        ("org.example.Box_ROR_1.java.java", "Box.java-ROR-1.java", "org.example.Box"),
        ("org.my_pkg.My_Big_Box_ROR_1.java", "My_Big_Box.java-ROR-1", "org.my_pkg.My_Big_Box"),
        ("Plain_ROR_1.java", "Plain.java-ROR-1", "Plain"),
        ("week 1/set_2024_01/org.example.Box_ROR_1.java", "Box.java-ROR-1", "org.example.Box"),
        ("Pair_ROR_1/org.my_pkg.My_Big_Box.java", "Pair-ROR-1", "org.my_pkg.My_Big_Box"),
    ],
)
def test_a_name_gives_the_class_and_what_is_shown(read, name, shown, class_name):
    (mutant,) = read({name: source(class_name, 2)})
    assert (mutant.id, mutant.place) == (shown, Place(class_name, 3))
    assert mutant.apply(SOURCES) == {path_of(class_name): source(class_name, 2)}


@pytest.mark.parametrize("name", ["org.example.Größe_ROR_1.java", "Pair_ROR_1/org.example.Größe.java"])
def test_a_name_from_macos_finds_its_class(read, name):
    (mutant,) = read({unicodedata.normalize("NFD", name): source("org.example.Größe", 2)})
    assert mutant.edits[0].path == path_of("org.example.Größe")


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8 + CHANGED,
        CHANGED.replace(b"\n", b"\r\n"),
        CHANGED.replace(b"\n", b"\r"),
        CHANGED.replace(b"{\n", b"{ \t\n"),
        CHANGED.rstrip(),
    ],
)
def test_an_editors_habits_are_no_part_of_a_mutant(read, saved):
    (mutant,) = read({"org.example.Box_ROR_1.java": saved})
    assert (mutant.apply(SOURCES), mutant.place.line) == ({BOX: CHANGED}, 3)


def test_an_unchanged_control_is_a_mutant(read):
    (mutant,) = read({"org.example.Box_original_0.java": SOURCES[BOX].content})
    assert (mutant.apply(SOURCES), mutant.place.line) == ({BOX: SOURCES[BOX].content}, 1)


def test_other_files_are_ignored(read):
    others = ["notes.txt", "Box_ROR_2.java~", "__MACOSX/._org.example.Box_ROR_1.java", ".git/A.java"]
    assert len(read(dict.fromkeys([*others, "org.example.Box_ROR_1.java"], CHANGED))) == 1


def test_a_folder_may_add_a_class_and_is_placed_at_a_change(read):
    files = {"Plain": source("Plain"), "org.example.Box": CHANGED, "org.fresh.Lid": source("org.fresh.Lid")}
    (mutant,) = read({f"Lid_NEW_1/{name}.java": content for name, content in files.items()})
    assert {edit.path for edit in mutant.edits} == set(map(path_of, files))
    assert mutant.place == Place("org.example.Box", 3)


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (
            {"Box.java": CHANGED, "org.example.Box_1.java": CHANGED},
            r"(?s)Box\.java: the name.*Box_1\.java: the",
        ),
        ({"Box_ROR_1.java": CHANGED}, "did you mean org.example.Box"),
        ({"org.example.Bux_ROR_1.java": CHANGED}, "did you mean org.example.Box"),
        ({"org.example.Box_ROR_1_copy.java": CHANGED}, "did you mean org.example.Box"),
        ({"Pair_ROR_1/Box.java": CHANGED}, "did you mean org.example.Box"),
        ({"Pair_ROR_1/org.example.Bux.java": CHANGED}, "did you mean org.example.Box"),
        ({"Pair_ROR_1/org.example.Box (1).java": CHANGED}, "named after a class"),
        ({"Pair_ROR_1/org.example.Box.java": CHANGED, "Pair_ROR_1/more/Plain.java": ""}, "more/ holds"),
        (
            {"set_2024_01/org.example.Box_ROR_1.java": CHANGED, "set_2024_01/Plain.java": ""},
            "Plain.java: the",
        ),
        ({"org.example.Box_ROR_1.java": CHANGED.decode().encode("utf-16")}, "UTF-16"),
        ({"org.example.Box_ROR_1.java": CHANGED * 50}, "over the limit"),
        ({"notes.txt": ""}, "holds no mutants"),
    ],
)
def test_what_is_no_mutant_stops_the_run_with_the_cause(read, monkeypatch, files, said):
    monkeypatch.setattr(mutant_files, "LARGEST_FILE", 1000)
    with pytest.raises(UsageError, match=said):
        read(files)


def test_a_link_to_nowhere_is_reported(read, tmp_path):
    (write(tmp_path / "mutants", {}) / "org.example.Box_ROR_2.java").symlink_to("gone")
    with pytest.raises(UsageError, match="is gone"):
        read({"org.example.Box_ROR_1.java": CHANGED})


def test_folders_that_link_to_each_other_are_not_walked_for_ever(read, tmp_path):
    folder = write(tmp_path / "mutants", {"a/org.example.Box_ROR_1.java": CHANGED, "b/notes.txt": ""})
    (folder / "a/to-b").symlink_to(folder / "b")
    (folder / "b/to-a").symlink_to(folder / "a")
    assert [mutant.id.rpartition("/")[0] for mutant in read({})] == ["a", "b/to-a"]


def test_a_class_in_two_modules_needs_the_module_named(read):
    files, extra = {"org.example.Box_ROR_1.java": CHANGED}, {"b/pom.xml": "", f"b/{BOX}": CHANGED}
    with pytest.raises(UsageError, match="choose with -module"):
        read(files, extra)
    assert read(files, extra, module="b")[0].edits[0].path == f"b/{BOX}"


def test_no_two_mutants_share_a_name(read):
    names = ["org.example.Box_A_1", "org.other.Box_A_1", "x/Plain_A_1", "y/Plain_A_1", "Plain_A-B_1"]
    names += ["Plain_A_B-1", os.fsdecode(b"Plain_\xff_1")]
    assert [mutant.id for mutant in read({f"{name}.java": CHANGED for name in names})] == [
        "Plain.java-\\xff-1",
        "Plain_A-B_1.java",
        "Plain_A_B-1.java",
        "org.example.Box.java-A-1",
        "org.other.Box.java-A-1",
        "x/Plain.java-A-1",
        "y/Plain.java-A-1",
    ]


def test_exported_mutants_are_read_back(read):
    edits = [difference(path_of(name), source(name), source(name, 2)) for name in CLASSES]
    mutants = [Mutant(f"m-{n}", "off-by-one", tuple(edits[:n]), Place("", 3)) for n in (1, 5)]
    again = read(export(mutants, SOURCES))
    assert [mutant.apply(SOURCES) for mutant in again] == [mutant.apply(SOURCES) for mutant in mutants]


TEXTS = st.lists(st.sampled_from([b"a", b"// b", b" ", b"\n", b"\n", b"\r\n", b"\r"]), max_size=8).map(
    b"".join
)


def lines(content):
    return [line.rstrip() for line in content.rstrip().splitlines()]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(TEXTS, TEXTS, TEXTS, TEXTS)
def test_the_difference_turns_the_old_lines_into_the_new(head, old, new, tail):
    old, new = head + old + tail, head + new + tail
    edit = difference("A", old, new)
    assert 0 <= edit.start <= edit.end <= len(old)
    assert lines(old[: edit.start] + edit.replacement + old[edit.end :]) == lines(new)
    assert difference("A", old, old) == Edit("A", len(old), len(old), b"")
