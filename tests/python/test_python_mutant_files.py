import codecs

import pytest

from murunner.errors import UsageError
from murunner.python.generate import generate
from murunner.python.mutant_files import export, read_mutants
from murunner.python.options import Gates
from tests.trees import write

MODULES = {"src/pkg/__init__.py": "pkg", "src/pkg/my_big_box.py": "pkg.my_big_box", "src/pkg/b.py": "pkg.b"}
BOX = "src/pkg/my_big_box.py"
ORIGINAL, CHANGED = b"a = 1\nb = 2\n", b"a = 1\nb = 3\n"


@pytest.fixture
def read(tmp_path):
    def read(files, original=ORIGINAL):
        mutants, sources = read_mutants(write(tmp_path, files), MODULES, lambda path: original)
        return {mutant.id: (mutant.place, mutant.apply(sources)) for mutant in mutants}

    return read


def test_a_file_replaces_the_module_that_it_is_named_after(read):
    found = read(
        {"set_1_2/pkg.my_big_box_CRP_1.py": CHANGED, "pkg.__init___X_2.py": CHANGED, "notes.txt": ""}
    )
    place, files = found.pop("my_big_box.py-CRP-1")
    assert (place.class_name, place.line, files) == ("pkg.my_big_box", 2, {BOX: CHANGED})
    assert [files for _, files in found.values()] == [{"src/pkg/__init__.py": CHANGED}]


def test_a_folder_is_one_mutant_and_may_add_a_module(read):
    found = read({"Split_X_1/pkg.my_big_box.py": CHANGED, "Split_X_1/pkg.a_new_one.py": b"c = 4\n"})
    assert found["Split-X-1"][1] == {BOX: CHANGED, "src/pkg/a_new_one.py": b"c = 4\n"}


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
@pytest.mark.parametrize("saved", [CHANGED, codecs.BOM_UTF8 + CHANGED.replace(b"\n", b"\r\n")])
def test_a_byte_order_mark_and_line_ends_are_no_change(read, mark, saved):
    [(place, files)] = read({"pkg.my_big_box_CRP_1.py": saved}, mark + ORIGINAL).values()
    assert (place.line, files) == (2, {BOX: mark + CHANGED})


def test_blanks_at_the_end_of_a_line_can_be_a_change(read):
    [(_, files)] = read({"pkg.my_big_box_CRP_1.py": b"a = '''x \n'''\n"}, b"a = '''x\n'''\n").values()
    assert files == {BOX: b"a = '''x \n'''\n"}


def test_every_file_that_is_no_mutant_is_named(read):
    with pytest.raises(UsageError) as raised:
        read({"pkg.my_bg_box_CRP_1.py": CHANGED, "box.py": CHANGED, "Lone_X_1/pkg.c.py": CHANGED})
    for said in ("did you mean pkg.my_big_box?", "box.py: the name does not end", "no module pkg.c"):
        assert said in str(raised.value)


def test_exported_mutants_are_read_as_they_were(read):
    made = generate(dict.fromkeys(MODULES, ORIGINAL), ("default",), Gates.SIGNATURE, None, MODULES)
    found = read(export(made.mutants, made.sources, MODULES))
    assert len(found) == len(made.mutants) == 12
    assert all(
        mutant.apply(made.sources) in [files for _, files in found.values()] for mutant in made.mutants
    )
