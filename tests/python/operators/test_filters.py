import pytest

from tests.python.operators.mutating import generation, mutated


def lines(code, operators="all"):
    return sorted({mutant.place.line for mutant in generation(code, operators).mutants})


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("a = 1  # pragma: no mutate\nb = 2", [2]),
        ("a = 1  # noqa  # pragma: no cover, no mutate\nb = 2", [2]),
        ("# pragma: no mutate\n\na = 1\nb = 2", [4]),
        ("a = [\n 1,\n]  # pragma: no mutate\nb = 2", [4]),
        ("f(\n 1,  # pragma: no mutate\n 2,\n)", [1, 3]),
        ("if a:  # pragma: no mutate\n b = 2", [2]),
        ("if a:  # pragma: no mutate block\n b = 2\nc = 3", [3]),
        ("@d\ndef f(\n a=1,\n):  # pragma: no mutate\n b = 2\nc = 3", [6]),
        ("a = 1\n# pragma: no mutate start\nb = 2\nc = 3\n# pragma: no mutate end\nd = 4", [1, 6]),
        ("@utils.notmutate\nclass C:\n def f(s): return 1\nc = 3", [4]),
        ("@other(1)\n@notmutate\ndef f(): return 1\nc = 3", [4]),
        ("a = '# pragma: no mutate'", [1]),
    ],
)
def test_code_can_be_switched_off(code, left):
    assert lines(code) == left


@pytest.mark.parametrize(
    "code",
    [
        "def f(a: 'A', b: int | None) -> Literal[1]: pass",
        "pass\n'The doc of an attribute.'",
        "self._logger.info('%d', a + 1)",
        "logging.getLogger('a').warning('b')",
        "if TYPE_CHECKING:\n    A = 'a'",
        "@overload\ndef f(a=1): ...",
        "T = TypeVar('T', covariant=True)",
        "Pair = typing.Tuple[Literal[1], int]",
        "__all__ = ['a']\n__all__ += ['b']\n__version__: str = '1'",
        "if __name__ == '__main__': pass",
    ],
)
def test_default_leaves_out_the_noise_that_classic_keeps(code):
    assert mutated(code, "classic")
    assert mutated(code, "default") == []


def test_what_only_looks_like_noise_is_mutated():
    assert "y = math.log(a - b)" in mutated("y = math.log(a + b)")
    assert "pass" in mutated("catalog.info(a)")
    assert "try: pass\nexcept E: raise" in mutated("try: pass\nexcept E: log.error(a)")
    assert "pass" in mutated("warnings.warn(a)")
    assert "a = table[2]" in mutated("a = table[1]")
    assert "class A: __version__ = 2" in mutated("class A: __version__ = 1")


def test_default_has_one_of_the_mutants_that_behave_alike():
    assert mutated("if not a: pass") == ["if a: pass"]
    assert mutated("if a in b: pass") == ["if a not in b: pass"]
    assert mutated("--a") == ["-a"]
    assert len(mutated("if not a: pass", "default,COI")) == 2
