import pickle
import re

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.java.generate import Generation
from murunner.java.operators import targets
from murunner.java.operators.guards import one_line
from murunner.model import Place
from tests.java.operators.host import HERE, call, project
from tests.jdks import jdk25

ADD = "class A { int f(int a) { return a + 2; } }"


@pytest.mark.parametrize(
    ("encoding", "comment"),
    [("utf-8", "é \U0001f600"), ("iso-8859-1", "é ÿ"), ("shift_jis", "表示"), ("utf-16", "é \U0001f600")],
)
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_untouched_bytes_and_line_numbers_stay(tmp_path, encoding, comment, end):
    code = f"class A {{ // {comment}{end} int f(int é) {{ return é /* {comment} */{end} + 2; }} }}"
    code = code.replace("é", "e") if encoding == "shift_jis" else code
    made = project(tmp_path, code, encoding=encoding)
    returned, added = made.generation.mutants
    assert added.apply(made.sources)["A.java"] == code.replace("+", "-").encode(encoding)
    assert made.mutated(returned) == re.sub("(?s)return.*;", f"return 0;{end}", code)
    assert (returned.place.line, added.place.line) == (2, 3)
    assert len(call("schemata", made).switched) == 2


def test_a_byte_that_the_encoding_lacks_stays(tmp_path):
    made = project(tmp_path, b"/* \xe9\xff */ " + ADD.encode(), "math")
    [mutant] = made.generation.mutants
    assert mutant.apply(made.sources)["A.java"] == b"/* \xe9\xff */ " + ADD.replace("+", "-").encode()
    assert call("schemata", made).switched == {mutant.id}


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (r"\u0061 \u002b b", [r"\u0061 - b"]),
        ("a-+b", ["a+ +b"]),
        ("a*/*c*/b", ["a/ /*c*/b"]),
        ("a | b | a", ["a & b | a", "(a | b) & a"]),
        ("a ^ b & a", ["a & (b & a)", "a ^ (b | a)"]),
    ],
)
def test_an_edit_keeps_tokens_apart_and_operands_together(tmp_path, code, expected):
    made = project(tmp_path, f"class A {{ int a, b, c = {code}; }}", "math")
    assert sorted(made.texts()) == sorted(f"class A {{ int a, b, c = {text}; }}" for text in expected)


def test_code_whose_exception_a_catch_needs_is_kept_but_not_run(tmp_path):
    code = "class A { void f() { try { wait(); } catch (InterruptedException e) { notify(); } } }"
    assert project(tmp_path, code).texts() == [
        code.replace("wait();", "if (false) wait();"),
        code.replace("notify();", ""),
    ]


def test_ids_stay_when_other_code_moves_or_other_operators_are_chosen(tmp_path):
    code = "class A { %s int f(int a) { Runnable r = () -> new Object() { int b = a + a; }; return a + a; } }"
    before = {mutant.id for mutant in project(tmp_path, code % "", "math").generation.mutants}
    other = "\n\n int g(int a) { Runnable r = () -> new Object() {}; return a + a; }\n"
    assert before < {mutant.id for mutant in project(tmp_path, code % other, "all").generation.mutants}
    assert len(before) == 2
    assert all(re.fullmatch(r"A\.java-MATH-[0-9a-f]{8}", name) for name in before)


@pytest.mark.parametrize(
    ("before", "twin", "after"),
    [
        ("void f() {", "n = n - 1;", "}"),
        ("void f() {", "new Object() { int get() { return n - 1; } };", "}"),
        ("", "{ n = n - 1; }", ""),
    ],
)
def test_a_twin_that_takes_an_id_keeps_its_own_pin(tmp_path, before, twin, after):
    def pins(comment):
        text = f"class A {{ int n; {before}\n{twin} {comment}\n{twin}\n{after} }}"
        return [guard.pin for guard in project(tmp_path, text, "math").generation.switches.values()]

    first, second = pins("")
    assert first != second and pins("// no mutate") == [second]


def test_equal_code_in_other_modules_has_other_ids(tmp_path):
    first, second = (project(tmp_path, {f"{module}/A.java": ADD}).generation for module in "xy")
    assert not {mutant.id for mutant in first.mutants} & {mutant.id for mutant in second.mutants}


def test_no_two_mutants_give_the_same_file(tmp_path):
    code = (
        "class A { boolean f(int a) { return a < 1; } boolean g() { return true; } void h() { notify(); } }"
    )
    texts = project(tmp_path, code, "all").texts()
    assert len(texts) == len({*texts} - {code}) > 5


def test_a_place_is_what_pit_would_report(tmp_path):
    code = "package p; class A { class B { B(long[] x) {\n Runnable r = () -> notify();\n notify(); } } }"
    assert [mutant.place for mutant in project(tmp_path, code).generation.mutants] == [
        Place("p.A$B", 2, "lambda$new$0", "()V"),
        Place("p.A$B", 3, "<init>", "(Lp/A;[J)V"),
    ]


def test_a_generation_survives_pickle_and_msgspec(tmp_path):
    generation = project(tmp_path, ADD).generation
    assert generation.switches
    assert pickle.loads(pickle.dumps(generation)) == generation
    assert msgspec.msgpack.decode(msgspec.msgpack.encode(generation), type=Generation) == generation


@pytest.mark.parametrize("fault", ["int x = ;", "Missing x;"])
def test_a_file_that_javac_refuses_is_named_and_the_others_are_mutated(tmp_path, fault):
    generation = project(tmp_path, {"A.java": ADD, "b/B.java": f"class B {{\n{fault} }}"}).generation
    assert [problem.split()[0] for problem in generation.problems] == ["b/B.java:2"]
    assert len(generation.mutants) == 2


def test_options_that_javac_refuses_are_a_problem_and_no_crash(tmp_path):
    generation = project(tmp_path, ADD, options=("--no-such-option",)).generation
    assert generation.mutants == ()
    assert "--no-such-option" in generation.problems[0]


def test_a_compact_source_file_is_mutated(tmp_path):
    made = project(tmp_path, "int a; // no mutate\nvoid main() { a *= a; }", jdk=jdk25())
    assert [mutant.place for mutant in made.generation.mutants] == [Place("A", 2, "main", "()V")]


def test_subclasses_are_found_outside_the_targets(tmp_path):
    files = {"p/A.java": "package p; public class A { A a = new A(); }"}
    files["q/B.java"] = "package q; public class B extends p.A {}"
    made = project(tmp_path, files, "pnc", targets=("A",), options=("-sourcepath", str(tmp_path)))
    assert made.texts() == [files["p/A.java"].replace("new A", "new q.B")]


TWO_PACKAGES = {
    "p/A.java": "package p; class A { int a, b = -a; class In { int b = -a; } } class Aux { int a, b = -a; }",
    "p/q/B.java": "package p.q; class B { int a; Object o = new Object() { int b = -a; }; }",
}


@pytest.mark.parametrize(
    ("wanted", "unwanted", "classes"),
    [
        ("p.A", "", "p.A p.A$In"),
        ("Aux B", "", "p.Aux p.q.B$1"),
        ("A.In", "", "p.A$In"),
        ("p.A$In", "", "p.A$In"),
        ("p.q", "", "p.q.B$1"),
        ("p", "A*", "p.q.B$1"),
        ("p.*.B", "", "p.q.B$1"),
        ("", "In p.q.*", "p.A p.Aux"),
    ],
)
def test_targets_and_excludes_name_classes_packages_and_globs(tmp_path, wanted, unwanted, classes):
    names = {"targets": tuple(wanted.split()), "excludes": tuple(unwanted.split())}
    generation = project(tmp_path, TWO_PACKAGES, **names).generation
    assert sorted(mutant.place.class_name for mutant in generation.mutants) == classes.split()
    assert generation.matched_targets == names["targets"]


def test_a_target_that_names_nothing_is_not_matched(tmp_path):
    assert project(tmp_path, TWO_PACKAGES, targets=("q", "Au", "B")).generation.matched_targets == ("B",)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(["p", "q", "A", "In", "n", "1", ".", "$", "*", "?", "[AB]"]), max_size=5))
def test_the_quick_look_at_a_file_never_hides_a_match(pieces):
    pattern, text = "".join(pieces), "package p.q; class A { interface In {} }"
    if any(targets.matches(pattern, name) for name in ("p.q.A", "p.q.A$In", "p.q.A$1", "p.q.A$1In")):
        assert targets.may_match([pattern], HERE / "A.java", text)


def test_a_copy_on_one_line_loses_comments_and_keeps_strings():
    assert one_line('a /* " */ + // \'\r\n  "/*//" + \'"\'') == 'a   +   "/*//" + \'"\''
