import ast
import codecs
import contextlib
import dataclasses
import functools
import inspect
import json
import shlex
import subprocess
import sys
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.python.generate import facts_wanted, generate
from murunner.python.helper import facts as helper
from murunner.python.options import Gates
from tests.python.operators.mutating import PATH, generation, mutated
from tests.trees import write

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=150)


def test_a_mutant_knows_its_class_line_and_function():
    code = """\
    a = 1
    class C:
        b = 2
        def f(self, c=3):
            def g(d=4):
                class L:
                    def h(self): return 5
    """
    places = [(m.place.class_name, m.place.line, m.place.method) for m in generation(code, "CRP").mutants]
    assert places == [
        ("pkg.mod", 1, ""),
        ("pkg.mod.C", 3, ""),
        ("pkg.mod.C", 4, ""),
        ("pkg.mod.C", 5, "C.f"),
        ("pkg.mod.C", 7, "C.f.<locals>.g.<locals>.L.h"),
    ]


def test_an_id_stays_when_other_code_moves_or_other_operators_are_chosen():
    def ids(code, operators="default"):
        return {mutant.id for mutant in generation(code, operators).mutants}

    code = "def f(a):\n    b = a + 1\n    return a + 1\n"
    assert ids(code) < ids("c = d + 1\n\n" + code.replace("    b =", "    e = a + 1\n    b ="))
    assert ids(code, "AOR") < ids(code)


@pytest.mark.parametrize(
    ("head", "encoding", "end"),
    [
        ("", "utf-8", "\r\n"),
        ("", "utf-8-sig", "\n"),
        ("# coding: latin-1\n", "latin-1", "\n"),
        ("\f\n", "utf-8", "\r"),
    ],
)
def test_a_mutant_keeps_the_encoding_and_line_ends(head, encoding, end):
    def saved(*body):
        lines = ["class B(A):", " def grow(größe):  # é", *(f"  {line}" for line in body), ""]
        return (head + "\n".join(lines)).replace("\n", end).encode(encoding)

    made = generation(saved("super().grow('ä')", "größe += 1"), "IOP")
    [mutant] = made.mutants
    assert mutant.apply(made.sources)[PATH] == saved("größe += 1", "super().grow('ä')")
    assert mutant.place.line == 3 + bool(head)
    assert codecs.lookup(made.sources[PATH].encoding) == codecs.lookup(encoding)


def test_syntax_newer_than_our_own_python_is_mutated():
    assert mutated('type A[T] = list[T]\nb = f"{c["d"] + e}"', "AOR") == [
        'type A[T] = list[T]\nb = f"{c["d"] - e}"'
    ]


@pytest.mark.parametrize(
    "content",
    [
        b"print 'a'",
        b"# coding: none\n",
        b"a = 1\n\n\nb = '\xff'",
        b"a = \0",
        b"a" + b"+a" * 50_000,
        b"(" * 9000,
    ],
    ids=range(6),
)
def test_a_file_that_cannot_be_parsed_is_named_and_the_others_are_mutated(content):
    made = generate(
        {"a.py": content, "b.py": b"1"}, ("CRP",), Gates.SIGNATURE, None, {"a.py": "a", "b.py": "b"}
    )
    assert [problem.partition(":")[0] for problem in made.problems] == ["a.py was not mutated"]
    assert len(made.mutants) == 1


def test_the_time_is_told_by_operator():
    seconds = generation("a + b", "AOR,DDL").seconds
    assert seconds[""] > 0 and seconds["AOR"] > 0 and seconds["DDL"] == 0


def test_facts_are_wanted_only_for_subclasses_and_gates():
    sources = {"a": b"class A(object): 1\nclass B: 1", "b": b"if a:\n  class B(\n A): 1", "c": b"qc.h(0)"}
    wanted = [facts_wanted(sources, (name,)) for name in ("default", "IOD", "quantum", "AOR")]
    assert wanted == [["b"], ["b"], [], None]


def collected(folder, *arguments):
    collect = f"runpy.run_path({helper.__file__!r})['collect']"
    program = f"import json, runpy; print(json.dumps({collect}(*{arguments!r})))"
    return json.loads(subprocess.check_output([sys.executable, "-c", program], cwd=folder))


def test_a_module_that_waits_as_it_is_imported_is_given_up(tmp_path):
    facts = collected(write(tmp_path, {"server.py": "import time\ntime.sleep(60)"}), ["server", "json"], 0.2)
    assert facts["failures"] == {"server": "Stalled: its import waited for 0.2 s"}
    assert "json" in facts["inherited"]


def test_the_running_project_tells_which_names_are_inherited(tmp_path):
    code = textwrap.dedent("""\
        from collections import UserDict as Base
        class Alone:
            def __init__(self): pass
            class Inner(Base):
                def keys(self): pass
                def own(self): pass
        class Child(Alone):
            def __repr__(self): pass
        """)
    write(tmp_path, {"good.py": code, "bad.py": "raise SystemExit('no')\nclass A(B): pass"})
    facts = collected(tmp_path, ["good", "bad"])
    modules = {"good.py": "good", "bad.py": "bad"}
    sources = {path: (tmp_path / path).read_bytes() for path in modules}
    made = generate(sources, ("IOD",), Gates.SIGNATURE, facts, modules)
    assert [mutant.place.line for mutant in made.mutants] == [5, 8]
    assert made.problems == ("bad.py got no IOD mutants, as it cannot be imported: SystemExit: no",)


def assert_valid_and_different(code):
    original = ast.dump(ast.parse(code))
    for mutant in mutated(code.encode(), "all"):
        compile(tree := ast.parse(mutant), "", "exec")
        assert ast.dump(tree) != original, mutant
    made = mutated(code.encode())
    assert len(set(made)) == len(made)


@functools.cache
def real_code():
    texts = (
        inspect.getsource(module).splitlines(keepends=True) for module in (shlex, contextlib, dataclasses)
    )
    return [
        "".join(lines[node.lineno - 1 : node.end_lineno])
        for lines in texts
        for node in ast.parse("".join(lines)).body
        if isinstance(node, ast.FunctionDef | ast.ClassDef) and node.end_lineno - node.lineno < 70
    ]


@settings(seeded, max_examples=40)
@given(st.data())
def test_the_mutants_of_real_code_compile_and_differ(data):
    assert_valid_and_different(data.draw(st.sampled_from(real_code())))


def expressions(shapes):
    atoms = st.sampled_from(["a", "1", "2.", "'s'", "True", "None", "f'{a}s''t'", "{a}"])
    return st.recursive(
        atoms, lambda inner: st.builds(str.format, st.sampled_from(shapes), inner, inner), max_leaves=6
    )


ARITHMETIC = [
    "({} )",
    "-{}",
    "~{}",
    *(f"{{}} {symbol} {{}}" for symbol in ["+", "*", "**", "%", "&", "|", "^", "<<"]),
]
OTHERS = [
    "(({})and({}))",
    "(not{{{}}})",
    "({} < {})",
    "f({}, k={})",
    "a[{}:{}]",
    "(a if({})else({}))",
    "(\n{} # c\n)",
]


@seeded
@given(expressions(ARITHMETIC + OTHERS))
@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_the_mutants_of_any_expression_compile_and_differ(expression):
    assert_valid_and_different(f"def f():\n    if({expression}):return({expression})")


@seeded
@given(expressions(ARITHMETIC))
def test_another_operator_keeps_its_operands(expression):
    def nodes(code):
        return [type(node) for node in ast.walk(ast.parse(code))]

    for mutant in mutated(expression, "AOR,LOR"):
        changed = [new for old, new in zip(nodes(expression), nodes(mutant), strict=True) if old is not new]
        assert len(changed) == 1, mutant
