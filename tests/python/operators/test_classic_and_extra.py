import pytest

from tests.python.operators.mutating import mutated

HANDLER = "try: f()\nexcept E:{}\n"
METHOD = "class B(A):\n    def grow(self):\n        {}\n"
MATCH = "match a:\n{}"


def method(*lines):
    return METHOD.format("\n        ".join(lines))


CASES = {
    "AOD": {
        "y = -1 + (+x)": ["y = 1 + (+x)", "y = -1 + (x)"],
        "f = lambda: a if-b else c": ["f = lambda: a if b else c"],
    },
    "AOR": {
        "a + b": ["a - b"],
        "-a": ["+a"],
        "a % b": ["a * b"],
        "a // b": ["a / b", "a * b"],
        "a / b": ["a // b", "a * b"],
        "a @ b * c": ["a @ b / c", "a @ b // c", "(a @ b) ** c"],
        "~a * ~b": ["~a / ~b", "~a // ~b", "(~a) ** ~b"],
        "a @ b ** c": ["a @ (b * c)"],
        "~a ** b": ["~(a * b)"],
        "a ** b ** c": ["a * b ** c", "a ** (b * c)"],
        "a += b": [],
    },
    "ASR": {"a *= b": ["a /= b", "a //= b", "a **= b"], "a -= b": ["a += b"], "a |= b": []},
    "BCR": {"while a: break; continue": ["while a: continue; continue", "while a: break; break"]},
    "COD": {"not a": ["a"], "a not in b": ["a in b"], "a is not b": []},
    "COI": {
        "if a or b: f()\nelif(c): g()": [
            "if not (a or b): f()\nelif(c): g()",
            "if a or b: f()\nelif not (c): g()",
        ],
        "while n := f(): pass": ["while not (n := f()): pass"],
        "for x in y: a in b": ["for x in y: a not in b"],
        "a if b else c": [],
    },
    "CRP": {
        "a = 1.5, 0xFF": ["a = 2.5, 0xFF", "a = 1.5, 0x100"],
        "a = 2j": ["a = (1+2j)"],
        "a = 1e100, True, None, b'x'": [],
        "a = ''": ["a = 'mutpy'"],
        "a = 'mutpy'": ["a = 'python'", "a = ''"],
        "a = ('x'\n  r\"y\")": ["a = ('mutpy')", "a = ('')"],
        "'doc'\ndef f(): 'doc'\nclass C:\n    'doc' 'more'": [],
        "a = f'{b}x' 'y'": ["a = f'{b}mutpy' ''", "a = f'{b}' ''"],
        "a = f'{b} {c:>{w}}'": [
            "a = f'{b}mutpy{c:>{w}}'",
            "a = f'{b}{c:>{w}}'",
            "a = f'{b} {c:mutpy{w}}'",
            "a = f'{b} {c:{w}}'",
        ],
        "a = f'{b[\"k\"]}'": ["a = f'{b[\"mutpy\"]}'", "a = f'{b[\"\"]}'"],
        "a = f'{b}''x''y'": ["a = f'{b}''mutpy'''", "a = f'{b}''' ''"],
        MATCH.format(" case 1 | 2j | {3: _, 4: _}: pass"): [
            MATCH.format(" case 2 | 2j | {3: _, 4: _}: pass")
        ],
    },
    "DDL": {"@a\n@b(c)\nasync def f(): pass\n@d\nclass C: pass": ["async def f(): pass\n@d\nclass C: pass"]},
    "EHD": {
        HANDLER.format("\n  g()\n  if a:\n    h()"): [HANDLER.format("\n  raise")],
        HANDLER.format(" raise F"): [],
    },
    "EXS": {
        HANDLER.format(" g(); h()"): [HANDLER.format(" pass")],
        HANDLER.format(" pass"): [],
        "def f():\n try: g()\n except E: a = 1\n def h():\n  nonlocal a": [],
    },
    "IHD": {
        "class B(A): size: int = 2; own = 3": ["class B(A): pass; own = 3"],
        "class B(A): size, own = 2, 3": ["class B(A): own = 3"],
        method("size = 2"): [],
    },
    "IOD": {
        "class B(A):\n  @d\n  def grow(s): g()\n  def own(s): g()": ["class B(A):\n  pass\n  def own(s): g()"]
    },
    "IOP": {
        method("super().grow()", "if a:", "    g()"): [method("if a:", "    g()", "super().grow()")],
        method("'doc'", "super().grow()"): [method("super().grow()", "'doc'")],
        method("g(); super().grow()"): [method("super().grow(); g(); pass")],
        method("super().grow()"): [],
    },
    "LCR": {
        "a and b and c or d": ["a or b or c or d", "a and b and c and d"],
        "(a or b) or c": ["(a and b) or c", "(a or b) and c"],
    },
    "LOD": {"~a": ["a"]},
    "LOR": {
        "a ^ b | c": ["a & b | c", "(a ^ b) & c"],
        "a ^ b & c": ["a & (b & c)", "a ^ (b | c)"],
        "a >>= b << c": ["a <<= b << c", "a >>= b >> c"],
    },
    "ROR": {
        "a < b == c": ["a > b == c", "a <= b == c", "a < b != c"],
        "a >= b": ["a <= b", "a > b"],
        "a is b": [],
    },
    "SCD": {method("super().grow()", "super().other()"): [method("pass", "super().other()")]},
    "SCI": {
        method("'doc'", "g()"): [method("'doc'", "super().grow()", "g()")],
        "class B(A):\n async def grow(s, a, /, b=1, *c, d, **e): g()": [
            "class B(A):\n async def grow(s, a, /, b=1, *c, d, **e): "
            "await super().grow(a, b, *c, d=d, **e); g()"
        ],
        method("super().grow()"): [],
    },
    "SIR": {"a[i:j:k]": ["a[:j:k]", "a[i::k]", "a[i:j:]"], "a[:]": []},
    "ADL": {
        "f(a, b, c=d, **e)": ["f(a, c=d, **e)", "f(a, b, **e)", "f(a, b, c=d)"],
        "f(a=b,)": ["f()"],
        "f(a)": [],
    },
    "ANR": {
        "f(a, None, *b, c=d)": ["f(None, None, *b, c=d)", "f(a, None, *b, c=None)"],
        "f(a for a in b)": ["f(None)"],
        "len(a)": [],
    },
    "AUD": {"a |= b": ["a = b"]},
    "AVR": {"a: int = b": ["a: int = None"], "a = None": ['a = ""'], "a, b = c": [], "a: int": []},
    "BLR": {"a = True, (False)": ["a = False, (False)", "a = True, (True)"]},
    "CDL": {"async def f(): await g(); a": ["async def f(): pass; a"]},
    "CEN": {"[a for a in b if c and d]": ["[a for a in b if not (c and d)]"]},
    "CNR": {
        "max(a.lower())": ["min(a.lower())", "max(a.upper())"],
        "a.split(b, c)": ["a.rsplit(b, c)"],
        "a.split(b)": [],
    },
    "ISR": {"a is not b": ["a is b"]},
    "MCD": {
        MATCH.format(" case A(): f()\n case _: g()\n"): [
            MATCH.format(" case _: g()\n"),
            MATCH.format(" case A(): f()\n"),
        ],
        MATCH.format(" case _: g()\n"): [],
    },
    "RVR": {
        "def f(): return(a)": ["def f(): return None"],
        "lambda: a": ["lambda: None"],
        "def f(): return None": [],
    },
}


@pytest.mark.parametrize("operator", CASES)
def test_an_operator_makes_exactly_these_mutants(operator):
    made = {code: sorted(mutated(code, operator)) for code in CASES[operator]}
    assert made == {code: sorted(mutants) for code, mutants in CASES[operator].items()}
