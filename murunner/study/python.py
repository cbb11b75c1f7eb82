"""A study of a Python project."""

from collections.abc import Sequence

from murunner.python.operators import select
from murunner.python.operators.table import QUANTUM
from murunner.python.options import PythonOptions
from murunner.study.folder import Study
from murunner.study.language import Described
from murunner.study.records import OperatorType


class Python:
    def __init__(self, study: Study) -> None:
        settings, self._study = study.settings, study
        interpreter = study.located(settings.python) if settings.python else None
        self._options = PythonOptions(study.project, interpreter, gates=settings.gates)
        self.operator_names = settings.operators or ("classic", "quantum")

    def operators(self, names: Sequence[str]) -> list[Described]:
        types = {True: OperatorType.QUANTUM, False: OperatorType.CLASSIC}
        return [
            Described(
                each.id, each.name, types[each.type is QUANTUM], each.description, each.before, each.after
            )
            for each in select(names)
        ]
