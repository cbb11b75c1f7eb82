"""Mutating one piece of code."""

from textwrap import dedent

from murunner.python.generate import generate
from murunner.python.options import Gates

PATH = "pkg/mod.py"
FACTS = {"inherited": {"pkg.mod": {"B": ["size", "grow", "__init__"]}}}


def generation(code, operators="default", facts=FACTS, gates=Gates.SIGNATURE):
    content = dedent(code).encode() if isinstance(code, str) else code
    return generate({PATH: content}, (operators,), gates, facts, {PATH: "pkg.mod"})


def mutated(code, operators="default", facts=FACTS, gates=Gates.SIGNATURE):
    """The whole text of each mutant."""
    made = generation(code, operators, facts, gates)
    assert not made.problems
    encoding = made.sources[PATH].encoding
    return [mutant.apply(made.sources)[PATH].decode(encoding) for mutant in made.mutants]
