"""Every Python operator. The docs and a study's listing are made from this table."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from murunner.python.operators import constants, expressions, extra, inheritance, quantum, statements
from murunner.python.operators.change import Change
from murunner.python.operators.tree import Node


class Type(StrEnum):
    CLASSIC = "classic"
    QUANTUM = "quantum"
    EXTRA = "extra"


@dataclass(frozen=True)
class Operator:
    id: str
    name: str
    type: Type
    description: str
    before: str
    after: str
    changes: Callable[[Node], Iterator[Change]]
    kinds: str  # The classes of LibCST's nodes that `changes` takes.


CLASSIC, QUANTUM, EXTRA = Type
GROUPS = {
    "classic": (CLASSIC,),
    "quantum": (QUANTUM,),
    "extra": (EXTRA,),
    "default": (CLASSIC, QUANTUM, EXTRA),  # Less noise and duplicates.
    "all": (CLASSIC, QUANTUM, EXTRA),
}
NEED_INHERITED_NAMES = ("IHD", "IOD", "SCI")

_HANDLERS = "ExceptHandler ExceptStarHandler"
_CONSTANTS = " ".join(constants.NUMBERS + constants.STRINGS)
# fmt: off
OPERATORS = (
    Operator("AOD", "ArithmeticOperatorDeletion", CLASSIC, "Drops a sign",
             "y = -x", "y = x", expressions.arithmetic_deletion, "UnaryOperation"),
    Operator("AOR", "ArithmeticOperatorReplacement", CLASSIC, "Swaps an arithmetic operator or a sign",
             "a + b", "a - b", expressions.arithmetic_replacement, "BinaryOperation UnaryOperation"),
    Operator("ASR", "AssignmentOperatorReplacement", CLASSIC, "Swaps the arithmetic of an assignment",
             "a += b", "a -= b", expressions.assignment_replacement, "AugAssign"),
    Operator("BCR", "BreakContinueReplacement", CLASSIC, "Swaps break and continue",
             "while a: break", "while a: continue", statements.break_continue_replacement, "Break Continue"),
    Operator("COD", "ConditionalOperatorDeletion", CLASSIC, "Drops a not",
             "a not in b", "a in b", expressions.conditional_deletion, "UnaryOperation NotIn"),
    Operator("COI", "ConditionalOperatorInsertion", CLASSIC, "Negates an if, elif, while or in",
             "if a: f()", "if not a: f()", expressions.conditional_insertion, "If While In"),
    Operator("CRP", "ConstantReplacement", CLASSIC, "Adds one to a number; replaces or empties a string",
             "a = 7", "a = 8", constants.constant_replacement, _CONSTANTS),
    Operator("DDL", "DecoratorDeletion", CLASSIC, "Removes all of a function's decorators",
             "@cache\ndef f(): ...", "def f(): ...", statements.decorator_deletion, "FunctionDef"),
    Operator("EHD", "ExceptionHandlerDeletion", CLASSIC, "Makes a handler raise again",
             "except OSError: g()", "except OSError: raise", statements.handler_deletion, _HANDLERS),
    Operator("EXS", "ExceptionSwallowing", CLASSIC, "Makes a handler do nothing",
             "except OSError: g()", "except OSError: pass", statements.exception_swallowing, _HANDLERS),
    Operator("IHD", "HidingVariableDeletion", CLASSIC, "Deletes a class variable with an inherited name",
             "class B(A): size = 2", "class B(A): pass",
             inheritance.hiding_variable_deletion, "Assign AnnAssign"),
    Operator("IOD", "OverridingMethodDeletion", CLASSIC, "Deletes a method with an inherited name",
             "def grow(self): g()", "pass", inheritance.overriding_method_deletion, "FunctionDef"),
    Operator("IOP", "OverriddenMethodCallingPositionChange", CLASSIC,
             "Moves the super call from the start to the end, or else to the start",
             "super().grow()\ng()", "g()\nsuper().grow()", inheritance.super_call_move, "FunctionDef"),
    Operator("LCR", "LogicalConnectorReplacement", CLASSIC, "Swaps the connector of a whole chain",
             "a and b and c", "a or b or c", expressions.connector_replacement, "BooleanOperation"),
    Operator("LOD", "LogicalOperatorDeletion", CLASSIC, "Drops a bitwise inversion",
             "y = ~x", "y = x", expressions.logical_deletion, "UnaryOperation"),
    Operator("LOR", "LogicalOperatorReplacement", CLASSIC, "Swaps a bit or shift operator",
             "a << b", "a >> b", expressions.logical_replacement, "BinaryOperation AugAssign"),
    Operator("ROR", "RelationalOperatorReplacement", CLASSIC, "Turns or shifts a comparison",
             "a < b", "a <= b", expressions.relational_replacement, "ComparisonTarget"),
    Operator("SCD", "SuperCallingDeletion", CLASSIC, "Deletes the super call",
             "super().grow()", "pass", inheritance.super_call_deletion, "FunctionDef"),
    Operator("SCI", "SuperCallingInsert", CLASSIC, "Starts an overriding method with a super call",
             "def grow(self): g()", "def grow(self): super().grow(); g()",
             inheritance.super_call_insertion, "FunctionDef"),
    Operator("SIR", "SliceIndexRemove", CLASSIC, "Drops a slice's lower bound, upper bound or step",
             "a[i:j]", "a[:j]", expressions.slice_index_removal, "Slice"),

    Operator("QGD", "QuantumGateDeletion", QUANTUM, "Deletes a gate",
             "qc.h(0)", "pass", quantum.gate_deletion, "Call"),
    Operator("QGI", "QuantumGateInsertion", QUANTUM, "Follows a gate by each gate of its class",
             "qc.h(0)", "qc.h(0)\nqc.x(0)", quantum.gate_insertion, "Call"),
    Operator("QGR", "QuantumGateReplacement", QUANTUM, "Replaces a gate by each other gate of its class",
             "qc.h(0)", "qc.x(0)", quantum.gate_replacement, "Call"),
    Operator("QMD", "QuantumMeasurementDeletion", QUANTUM, "Deletes a measurement",
             "qc.measure(0, 0)", "pass", quantum.measurement_deletion, "Call"),
    Operator("QMI", "QuantumMeasurementInsertion", QUANTUM,
             "After a gate, measures its target into a new classical register", "qc.h(0)",
             'qc.h(0)\nqc.add_register(__import__("qiskit").ClassicalRegister(1, "qmi%d" % len(qc.cregs)))\n'
             "qc.measure(0, qc.cregs[-1])", quantum.measurement_insertion, "Call"),

    Operator("ADL", "ArgumentDeletion", EXTRA, "Drops a keyword, starred or last positional argument",
             "f(a, key=b)", "f(a)", extra.argument_deletion, "Call"),
    Operator("ANR", "ArgumentNoneReplacement", EXTRA, "Passes None for an argument",
             "f(a)", "f(None)", extra.argument_replacement, "Call"),
    Operator("AUD", "AugmentationDeletion", EXTRA, "Makes an augmented assignment a plain one",
             "a += b", "a = b", extra.augmentation_deletion, "AugAssign"),
    Operator("AVR", "AssignedValueReplacement", EXTRA, "Assigns None, or an empty string for None",
             "a = b", "a = None", extra.value_replacement, "Assign AnnAssign"),
    Operator("BLR", "BooleanLiteralReplacement", EXTRA, "Swaps True and False",
             "a = True", "a = False", extra.boolean_replacement, "Name"),
    Operator("CDL", "CallDeletion", EXTRA, "Deletes a call whose result is unused",
             "items.clear()", "pass", extra.call_deletion, "Expr"),
    Operator("CEN", "ConditionalExpressionNegation", EXTRA,
             "Negates the test of a conditional expression, a comprehension or a case",
             "a if b else c", "a if not b else c", extra.expression_negation, "IfExp CompIf MatchCase"),
    Operator("CNR", "CalledNameReplacement", EXTRA,
             "Calls the counterpart of a string method, of min, max, any or all, or of deepcopy",
             "a.lstrip()", "a.rstrip()", extra.call_replacement, "Call"),
    Operator("ISR", "IdentityReplacement", EXTRA, "Swaps is and is not",
             "a is b", "a is not b", extra.identity_replacement, "Is IsNot"),
    Operator("MCD", "MatchCaseDeletion", EXTRA, "Deletes one case of several",
             "case 1: f()\ncase _: g()", "case _: g()", extra.case_deletion, "Match"),
    Operator("RVR", "ReturnValueReplacement", EXTRA, "Returns None from a function or lambda",
             "return a", "return None", extra.return_replacement, "Return Lambda"),
)
# fmt: on
